# Copy to .github/workflows/, and replace OWNER with the owner of the olmscan repository that you use.
name: Check operators

on: pull_request

permissions:
  contents: read

jobs:
  olmscan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/olmscan@main
        with:
          since: origin/${{ github.base_ref }}
