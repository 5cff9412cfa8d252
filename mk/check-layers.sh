#!/bin/sh
# Checks that includes in core/ go one way, and that no source files call each other in a circle.
#
# Usage: check-layers.sh OBJECT...
set -eu

# A folder may include itself and the folders on lines above its own.
layers='
base
model
options
mad host
accounting
ledger snapshot
inventory events
store
local details
fabric sweep reset health
runtime
control
'

grep -rn '^#include "' core | awk -F '[/:"]' -v layers="$layers" '
	BEGIN {
		lines = split(layers, line, "\n")
		for (rank = 1; rank <= lines; rank++)
			for (i = split(line[rank], names, " "); i > 0; i--)
				rank_of[names[i]] = rank
	}
	$6 != "core" || !($2 in rank_of) || !($7 in rank_of) ||
	($2 != $7 && rank_of[$7] >= rank_of[$2]) {
		print $0 ": not a lower layer; see docs/architecture.md"
		failed = 1
	}
	END { exit failed }'

# tsort fails on a loop, and names its members.
nm --print-file-name --extern-only "$@" | awk '
	{ file = substr($1, 1, index($1, ":") - 1) }
	$2 == "U" { uses[file, $3] = 1; next }
	{ defined_in[$3] = file }
	END {
		for (use in uses) {
			split(use, part, SUBSEP)
			if (part[2] in defined_in)
				print part[1], defined_in[part[2]]
		}
	}' | tsort >/dev/null
