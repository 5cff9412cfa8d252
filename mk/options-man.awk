# Writes ibcounters.conf(5) from docs/options.md, so that each option is described in one place.
# It knows the Markdown of that page: headings, paragraphs, lists, fenced code, tables and links.

# Text that roff prints as it stands, and that can be copied from the screen.
function literal(text,    out, at, letter) {
	for (at = 1; at <= length(text); at++) {
		letter = substr(text, at, 1)
		out = out (letter in escapes ? escapes[letter] : letter)
	}
	return out
}

# A link to another page keeps that page's name.
function without_links(text,    out, link, label, page) {
	while (match(text, /\[[^]]*\]\([^)]*\)/)) {
		link = substr(text, RSTART + 1, RLENGTH - 2)
		out = out substr(text, 1, RSTART - 1)
		text = substr(text, RSTART + RLENGTH)
		label = substr(link, 1, index(link, "](") - 1)
		page = substr(link, length(label) + 3)
		sub(/#.*/, "", page)
		out = out label (page == "" || page == label ? "" : " (" page ")")
	}
	return out text
}

function prose(text,    parts, count, at, out) {
	count = split(without_links(text), parts, "`")
	for (at = 1; at <= count; at++)
		out = out (at % 2 ? parts[at] : "\\fB" literal(parts[at]) "\\fP")
	return "\\&" out
}

BEGIN {
	escapes["\\"] = "\\e"
	escapes["-"] = "\\-"
	escapes["'"] = "\\(aq"
	escapes["^"] = "\\(ha"
	print ".TH IBCOUNTERS.CONF 5 \"\" ibcounters \"File Formats Manual\""
	# No hyphens are added, since they would change the names of options and files.
	print ".nr HY 0\n.nh"
	print ".SH NAME"
	print "ibcounters.conf \\- options of the ibcounters subagent and collectd plugin"
	print ".SH DESCRIPTION"
	is_at_top = 1
}

/^```/ {
	in_code = !in_code
	print in_code ? ".IP\n.EX" : ".EE"
	next
}
in_code { print "\\&" literal($0); next }
/^# / { next }
/^## / { print ".SH " toupper(substr($0, 4)); is_at_top = 1; next }
/^$/ { is_new_paragraph = 1; table_rows = 0; next }

# Below the two lines of its heading, a table's row is a name, perhaps a default, and a text.
/^\|/ {
	if (++table_rows <= 2)
		next
	count = split(substr($0, 3, length($0) - 4), cells, / \| /)
	print ".TP\n" prose(cells[1] (count == 3 ? " (default: " cells[2] ")" : ""))
	print prose(cells[count])
	is_at_top = 0
	next
}

{
	if (sub(/^- /, ""))
		print ".IP \\(bu 2"
	else if (is_new_paragraph && !is_at_top)
		print ".PP"
	is_new_paragraph = is_at_top = 0
	sub(/^ +/, "")
	print prose($0)
}

END {
	print ".SH SEE ALSO\n.BR ibcounters (1),\n.BR ibcounters\\-agent (8),"
	print ".BR collectd.conf (5),\n.BR regex (7)\n.PP"
	print "The pages whose names end in .md are those of the manual, which the package"
	print "ibcounters\\-common installs under\n.IR /usr/share/doc ."
}
