name: olmscan
description: Finds the faults that make a Kubernetes operator fail after it is installed
branding:
  icon: check-circle
  color: blue

inputs:
  targets:
    description: What to check, one to a line
    default: "."
  since:
    description: Check only what has changed since this git reference. It needs a checkout with fetch-depth 0.
    default: ""
  arguments:
    description: More arguments for `olmscan check`, one to a line
    default: ""

outputs:
  comment:
    description: The file that holds the report as Markdown
    value: ${{ steps.check.outputs.comment }}
  sarif:
    description: The file that holds the report as SARIF
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: echo "hash=$(find Cargo.lock src -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/olmscan/bin
        key: olmscan-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install 1.95 --profile minimal
        cargo +1.95 install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/olmscan"
    # Saved here, since a job that the check fails saves nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/olmscan/bin
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: check
      shell: bash
      env:
        TARGETS: ${{ inputs.targets }}
        SINCE: ${{ inputs.since }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: PATH="$RUNNER_TEMP/olmscan/bin:$PATH" bash "$GITHUB_ACTION_PATH/packaging/action.sh"
