# Reports what a pull request breaks. It needs no token, so it works on pull requests from forks.
name: Will these pods start?
on:
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  placement:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          # The commit under test and its parent, which is the base.
          fetch-depth: 2
      - uses: OWNER/k8s-placement-lint@v0
