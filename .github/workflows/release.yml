# Publishes to npm when a tag such as v0.2.0 is pushed, and moves the major tag that workflows use for the Action.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: ci
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Check that the tag is the bundle's version
        run: test "v$(node dist/cli.js --version)" = "$GITHUB_REF_NAME"
      # Trusted publishing needs no token, and a repository field that names where the workflow runs.
      - run: |
          npm pkg set repository.url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm publish
      - name: Move the major tag
        run: |
          git tag --force "${GITHUB_REF_NAME%%.*}"
          git push --force origin "${GITHUB_REF_NAME%%.*}"
