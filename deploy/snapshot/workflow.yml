# Copy to .github/workflows/snapshot.yml. It needs a repository secret SNAPSHOT_KUBECONFIG that holds a kubeconfig
# for the ServiceAccount in rbac.yaml, and a runner that can reach the API server.
name: Refresh the cluster snapshot

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: write

concurrency: snapshot

jobs:
  snapshot:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      SNAPSHOT: cluster/snapshot.json
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Take the snapshot
        env:
          CREDENTIALS: ${{ secrets.SNAPSHOT_KUBECONFIG }}
        run: |
          export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
          trap 'rm -f "$KUBECONFIG"' EXIT
          (umask 077 && printenv CREDENTIALS > "$KUBECONFIG")
          mkdir -p "$(dirname "$SNAPSHOT")"
          # Pinned, because this step holds the cluster's credentials.
          npx --yes k8s-placement-lint@0.2.0 snapshot --output "$SNAPSHOT"
      - name: Commit it
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git add "$SNAPSHOT"
          git commit --message "Refresh the cluster snapshot"
          git pull --rebase
          git push
