# Sums up a run of run-parts.sh. The last line is "N passed, N failed".
#
# Usage: awk -v status=MAKE_STATUS -f summary.awk LOGS/parts LOGS/make

# A line from part.sh: name, status, user and system seconds, log. "unit/engine" is in "unit".
FILENAME == ARGV[1] {
	group = $1
	sub(/\/.*/, "", group)
	seconds[group] += $3 + $4
	failed_before = failed[group]
	count_tests($5, group)
	# A linter or a crashed program fails without a count of its own.
	if ($2 != 0 && failed[group] == failed_before)
		failed[group]++
	failed_parts += $2 != 0
	next
}

# "make[1]: *** [mk/tests.mk:40: unit-engine] Error 1"
/^make.*: \*\*\* / {
	failures = failures $0 "\n"
}

function count_tests(file, group,    line, word, words, i) {
	while ((getline line < file) > 0) {
		words = split(line, word)
		# Check: "100%: Checks: 12, Failures: 0, Errors: 0"
		if (line ~ /^[0-9]+%: Checks: /) {
			passed[group] += word[3] - word[5] - word[7]
			failed[group] += word[5] + word[7]
		}
		# pytest: "2 failed, 40 passed, 1 skipped, 1 error in 9.81s"
		if (line ~ /^[= ]*[0-9]+ [a-z]+(,.*)? in [0-9.]+s/) {
			for (i = 2; i <= words; i++) {
				passed[group] += word[i] ~ /^passed/ ? word[i - 1] : 0
				failed[group] += word[i] ~ /^(failed|error)/ ? word[i - 1] : 0
				skipped[group] += word[i] ~ /^skipped/ ? word[i - 1] : 0
			}
		}
		# A failed test, as pytest and Check name it.
		if (line ~ /^(FAILED|ERROR) [^ ]+\.py|^[^ ]+\.c:[0-9]+:[FE]:/)
			failures = failures group ": " line "\n"
	}
	close(file)
}

END {
	printf "\n%-20s %7s %7s %7s %7s\n", "", "passed", "failed", "skipped", "CPU s"
	fflush()
	for (group in seconds) {
		printf "%-20s %7d %7d %7d %7.0f\n", group, passed[group], failed[group],
			skipped[group], seconds[group] | "sort"
		all_passed += passed[group]
		all_failed += failed[group]
	}
	close("sort")
	# A build or a download failed, and what needed it did not run.
	if (status != 0 && !failed_parts)
		all_failed++
	printf "\n%s%d passed, %d failed\n", failures, all_passed, all_failed
}
