# Copy to .github/workflows/, and replace OWNER with the owner of the olmscan repository that you use.
name: Scan the catalog

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  CATALOG: quay.io/operatorhubio/catalog:latest

jobs:
  olmscan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/cache/restore@v4
        with:
          path: state
          key: scan-${{ github.run_id }}
          restore-keys: scan-
      # Each night is compared with the one before. The first has no baseline, so all that it finds is new.
      - run: |
          mkdir -p state
          test -f state/baseline.json || echo '{"version": 1, "findings": []}' >state/baseline.json
      - uses: OWNER/olmscan@main
        with:
          targets: ${{ env.CATALOG }}
          arguments: |
            --cache-dir=state/cache
            --baseline=state/baseline.json
            --write-baseline=state/baseline.json
            --format=html=report.html
      - if: ${{ !cancelled() }}
        run: '"$RUNNER_TEMP/olmscan/bin/olmscan" cache prune --older-than 14 --cache-dir state/cache'
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: state
          key: scan-${{ github.run_id }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: olmscan-report
          path: report.html
