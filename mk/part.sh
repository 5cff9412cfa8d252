#!/bin/bash
# Runs one test program or linter for run-parts.sh, and prints its output only if it fails.
#
# Usage: part.sh LOGS NAME COMMAND [ARGUMENT...]
#
# NAME is a whole suite, which gets a line when it ends, or GROUP/MEMBER, which is one of many.
set -u

logs=$1
name=$2
shift 2
mkdir -p "$(dirname "$logs/$name")"
log=$logs/$name.log

TIMEFORMAT='%U %S'
times=$({ time "$@" >"$log" 2>&1; } 2>&1)
status=$?
# PYTEST_ARGS may select tests in some suites only. pytest reports an empty selection as 5.
if [ "$status" -eq 5 ] && [ -n "${PYTEST_ARGS:-}" ]; then
	status=0
fi

# The lock keeps the output of two parts apart.
exec 9>>"$logs/parts"
flock 9
echo "$name $status $(tail -n 1 <<<"$times") $log" >&9
if [ "$status" -ne 0 ]; then
	printf '\n==== %s failed: %s\n' "$name" "$*"
	cat "$log"
	printf '==== end of %s\n\n' "$name"
elif [[ $name != */* ]]; then
	echo "$name: ok"
fi
exit "$status"
