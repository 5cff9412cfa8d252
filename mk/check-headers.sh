#!/bin/sh
# Names the packages that a build lacks. Usage: check-headers.sh COMPILER [FLAG...]
set -eu

missing=
command -v "$1" >/dev/null || missing=" gcc"
while read -r header package; do
	echo "#include <$header>" | "$@" -E -x c - >/dev/null 2>&1 || missing="$missing $package"
done <<LIST
stdio.h libc6-dev
infiniband/umad.h libibumad-dev
sqlite3.h libsqlite3-dev
libmnl/libmnl.h libmnl-dev
net-snmp/net-snmp-config.h libsnmp-dev
collectd.h collectd-dev
LIST
[ -n "$missing" ] || exit 0

cat >&2 <<MESSAGE
Cannot build with '$1': it or some headers are missing. On Debian:
    sudo apt-get install --no-install-recommends$missing
MESSAGE
case $missing in
*collectd-dev*)
	echo "Where no package has collectd's headers, set COLLECTD_SRC to its configured source." >&2
	;;
esac
exit 1
