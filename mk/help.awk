# Turns the makefiles' "## name: text" lines into `make help`. A name with "=" is a setting.

/^## / {
	colon = index($0, ": ")
	name = substr($0, 4, colon - 4)
	line = sprintf("  %-20s %s\n", name, substr($0, colon + 2))
	if (name ~ /=/)
		settings = settings line
	else
		targets = targets line
}

END {
	printf "Targets:\n%s\nSettings:\n%s", targets, settings
}
