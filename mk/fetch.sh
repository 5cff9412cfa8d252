#!/bin/sh
# Gets the Debian packages that are missing. Several copies may run at once.
#
# Usage: fetch.sh DIR 'PACKAGES TO INSTALL' 'PACKAGES TO UNPACK' 'PACKAGES NEVER TO INSTALL'
#
# Installing a daemon starts it, and opensm would then manage the user's real fabric. So daemons
# are only unpacked, into DIR/root, and an install that would bring one in is refused.

# shellcheck disable=SC2086 # lists of packages are split into words on purpose
set -euf

dir=$1
to_install=$2
to_unpack=$3
forbidden=$4

say() {
	echo "fetch: $*" >&2
}

die() {
	say "$@"
	exit 1
}

apt_as_root() {
	set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
	if [ "$(id -u)" -ne 0 ]; then
		command -v sudo >/dev/null || die "there is no sudo; run this as root: $*"
		say "running: sudo $*"
		set -- sudo "$@"
	fi
	"$@" 9>&-
}

# A new system has no package lists, and old lists name files that the mirror has dropped.
with_fresh_lists() {
	if [ -n "$(apt-get indextargets 'Identifier: Packages')" ] && "$@"; then
		return
	fi
	say "updating apt's package lists"
	apt_as_root update || say "some lists were not updated"
	"$@"
}

install_packages() {
	plan=$(apt-get --simulate --no-install-recommends install "$@") || return
	for package in $forbidden; do
		case $plan in
		*"Inst $package "*) die "installing $* would bring in $package, which has a service" ;;
		esac
	done
	apt_as_root --no-install-recommends --no-remove install "$@" >/dev/null
}

download() (
	cd "$downloads"
	# apt's own user may be unable to write here.
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"
)

unpack() {
	downloads=$dir/downloads
	rm -rf "$downloads"
	mkdir -p "$downloads" "$dir/root" "$dir/unpacked"
	with_fresh_lists download "$@" || die "cannot download $*"
	for package; do
		dpkg-deb --extract "$(find "$downloads" -name "${package}_*.deb")" "$dir/root"
		touch "$dir/unpacked/$package"
	done
	rm -r "$downloads"
}

# Sets $installs and $unpacks, and fails if both are empty.
find_missing() {
	installed=$(dpkg-query --show --showformat '${db:Status-Status}=${Package} ')
	installs=
	unpacks=
	for package in $to_install; do
		case " $installed" in
		*" installed=$package "*) ;;
		*) installs="$installs $package" ;;
		esac
	done
	for package in $to_unpack; do
		[ -e "$dir/unpacked/$package" ] || unpacks="$unpacks $package"
	done
	[ -n "$installs$unpacks" ]
}

command -v apt-get >/dev/null || die "the demo and the tests need Debian's apt-get"
find_missing || exit 0

mkdir -p "$dir"
exec 9>"$dir/lock"
flock 9
find_missing || exit 0

if [ -n "$installs" ]; then
	say "installing with apt:$installs"
	with_fresh_lists install_packages $installs || die "cannot install$installs"
fi
if [ -n "$unpacks" ]; then
	say "unpacking under $dir/root, without installing:$unpacks"
	unpack $unpacks
fi
