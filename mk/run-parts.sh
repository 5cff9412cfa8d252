#!/bin/bash
# Runs make on all cores, quietly and past failures, and ends with a summary.
#
# Usage: run-parts.sh LOGS MAKE [ARGUMENT...]
#
# Each recipe that starts with $(call part,NAME) leaves its output in LOGS/NAME.log.
set -u -o pipefail

logs=$1
shift
rm -rf "$logs"
mkdir -p "$logs"
touch "$logs/parts"

# The calling make's own -j comes first. The extra job uses the time in which tests wait.
if [[ " ${MAKEFLAGS:-}" != *" -j"* ]]; then
	set -- "$@" --jobs=$(($(nproc) + 1))
fi

echo "Building and testing. The output of each part goes to $logs."
"$@" --keep-going --silent --no-print-directory PART_LOGS="$logs" 2>&1 | tee "$logs/make"
status=$?
awk -v status="$status" -f "$(dirname "$0")/summary.awk" "$logs/parts" "$logs/make"
exit "$status"
