#!/bin/bash
# Finds the programs that cannot be built because a library is missing or has the wrong version.
#
# Usage: check-headers.sh HEADLINE 'PROGRAM=LIBRARY,LIBRARY... ...' COMPILER [FLAG...]
#
# Prints the names of those programs, and fails if there are any. The reasons and their remedy go
# to standard error, after HEADLINE. Without a working compiler it names no program, and fails.
set -u

headline=$1
programs=$2
shift 2
compiler=("$@")

# A line for each library: its headers, the oldest version that works, the first that no longer
# does, a mark of the version, and its Debian and RPM packages. docs/install.md lists the same.
#
# The mark is a macro whose name ends in VERSION. Where the headers have no such macro, it is the
# newest name that we use from them, which also suits a distribution that backports.
libraries='
glibc     stdlib.h                               2.26  -   reallocarray                    libc6-dev      glibc-devel
Linux     rdma/rdma_netlink.h                    5.3   -   RDMA_NLDEV_CMD_STAT_GET         linux-libc-dev kernel-headers
libibumad infiniband/umad.h,infiniband/umad_sm.h 13    -   UMAD_SM_ATTR_MLNX_EXT_PORT_INFO libibumad-dev  rdma-core-devel
libmnl    libmnl/libmnl.h                        1.0.4 -   mnl_socket_open2                libmnl-dev     libmnl-devel
SQLite    sqlite3.h                              3.26  -   SQLITE_VERSION                  libsqlite3-dev sqlite-devel
Net-SNMP  net-snmp/net-snmp-config.h             5.8   -   PACKAGE_VERSION                 libsnmp-dev    net-snmp-devel
collectd  collectd.h                             5.12  6.0 PACKAGE_VERSION                 collectd-dev   -
json-c    json-c/json.h                          0.14  -   JSON_C_VERSION                  libjson-c-dev  json-c-devel
ncurses   curses.h                               6.1   -   NCURSES_VERSION                 libncurses-dev ncurses-devel
'

# Gives the compiler the headers in the list $1 and then the line $2. The rest are its flags.
compile() {
	local includes

	IFS=, read -ra includes <<<"$1"
	{
		printf '#include <%s>\n' "${includes[@]}"
		echo "$2"
	} | "${compiler[@]}" -w "${@:3}" -x c - 2>/dev/null
}

is_at_least() {
	printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet
}

# Prints what is wrong with the library of the current line, if anything is.
find_fault() {
	local text version

	if ! text=$(compile "${headers%%,*}" "$mark" -E -P); then
		echo "$library: the header ${headers%%,*} is missing, or does not compile."
	elif [[ $mark == *VERSION ]]; then
		version=$(tail -n 1 <<<"$text" | tr -d '" ')
		if [[ $version != [0-9]* ]]; then
			echo "$library: the header $headers does not say which version it is."
		elif ! is_at_least "$version" "$oldest"; then
			echo "$library $version is too old: $oldest or later is needed."
		elif [ "$too_new" != - ] && is_at_least "$version" "$too_new"; then
			echo "$library $version is too new: a version before $too_new is needed."
		fi
	elif ! compile "$headers" "void use(void) { (void)$mark; }" -fsyntax-only; then
		echo "$library is too old, since its headers lack $mark: $oldest or later is needed."
	fi
}

if ! compile stddef.h '' -fsyntax-only; then
	echo "Cannot build with '$1': it is missing, or refuses its flags. Install gcc." >&2
	exit 1
fi

faults=
unusable=
debs=
rpms=
while read -r library headers oldest too_new mark deb rpm; do
	[[ -n $library && "$programs " == *[=,]"$library"[,\ ]* ]] || continue
	fault=$(find_fault)
	[ -n "$fault" ] || continue
	faults+=$'\n'"  $fault"
	unusable+=" $library"
	# Installing a package again would not change its version.
	if [[ $fault == *missing* ]]; then
		debs+=" $deb"
		[ "$rpm" = - ] || rpms+=" $rpm"
	fi
done <<<"$libraries"
[ -n "$faults" ] || exit 0

names=
others=
for program in $programs; do
	for library in $unusable; do
		if [[ ,${program#*=}, == *,"$library",* ]]; then
			echo "${program%=*}"
			names+="${names:+ and }the ${program%=*}"
			continue 2
		fi
	done
	others+="${others:+ }${program%=*}"
done

{
	echo "$headline $names:$faults"
	[ -z "$debs" ] || echo "On Debian or Ubuntu: sudo apt-get install --no-install-recommends$debs"
	[ -z "$rpms" ] || echo "On RHEL: sudo dnf install$rpms"
	[[ $unusable != *collectd* ]] ||
		echo "Where no package will do, run ./configure in collectd's source and set COLLECTD_SRC to it."
	[ -z "$others" ] || echo "To go on without $names, give make PROGRAMS='$others'."
	echo 'See "What a build needs" in docs/install.md.'
} >&2
exit 1
