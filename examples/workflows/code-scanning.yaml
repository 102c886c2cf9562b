# Keeps every finding of the default branch in the repository's code scanning alerts.
name: Placement alerts
on:
  push:
    branches: [main]
permissions:
  contents: read
  security-events: write
jobs:
  placement:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - id: lint
        uses: OWNER/k8s-placement-lint@v0
        with:
          paths: |
            manifests/setup
            manifests
          snapshot: cluster/prod.yaml
          fail-on: never
          sarif-file: placement.sarif
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: placement.sarif
          category: k8s-placement-lint
      - if: steps.lint.outputs.errors != '0'
        run: exit 1
