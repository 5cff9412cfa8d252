# Adds up the summaries of Check and pytest in a log of `make test lint`.

# "100%: Checks: 12, Failures: 0, Errors: 0"
/^[0-9]+%: Checks: / {
	passed += $3 - $5 - $7
	failed += $5 + $7
}

# "2 failed, 40 passed, 1 error in 9.81s"
/[0-9]+ (passed|failed|errors?)(,.*)? in [0-9.]+s/ {
	for (i = 2; i <= NF; i++) {
		if ($i ~ /^passed/)
			passed += $(i - 1)
		if ($i ~ /^(failed|error)/)
			failed += $(i - 1)
	}
}

# A compiler or a linter fails without a summary.
/^make.*: \*\*\* / {
	broken_targets++
}

END {
	if (status != 0 && failed == 0)
		failed = broken_targets ? broken_targets : 1
	printf "%d passed, %d failed\n", passed, failed
}
