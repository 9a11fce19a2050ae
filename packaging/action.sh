#!/usr/bin/env bash
# The GitHub Action's last step. Inputs arrive as variables, so that none is ever read as shell.
set -euo pipefail

comment=$RUNNER_TEMP/olmscan.md
sarif=$RUNNER_TEMP/olmscan.sarif
printf 'comment=%s\nsarif=%s\n' "$comment" "$sarif" >>"$GITHUB_OUTPUT"

command=(olmscan check --format github --format "markdown=$comment" --format "sarif=$sarif" ${SINCE:+"--since=$SINCE"})
while IFS= read -r line; do
    command+=(${line:+"$line"})
done <<<"$ARGUMENTS"$'\n--\n'"$TARGETS"

status=0
"${command[@]}" || status=$?
if [[ -f $comment ]]; then
    cat "$comment" >>"$GITHUB_STEP_SUMMARY"
fi
exit "$status"
