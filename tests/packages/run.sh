#!/bin/bash
# Builds the packages from a clone of the last commit, outside the checkout. Tests them as files,
# and then installed, in the guest of tests/kernel. `make test-packages` runs this.
#
# Usage: run.sh [PYTEST ARGUMENT...]
set -eu -o pipefail

# With none of the calling make's settings, and with output only if it fails.
make_in_clone() {
	local output

	output=$(env -i PATH="/usr/lib/ccache:$PATH" HOME="$IBC_PACKAGES" \
		make -C "$IBC_PACKAGES/clone" TOOLS="$IBC_TOOLS" "$@" 2>&1) || {
		echo "$output"
		return 1
	}
}

# A selection may leave one of the two runs without tests, which pytest reports as 5.
run_pytest() {
	"$@" || [ $? -eq 5 ]
}

IBC_PACKAGES=$(mktemp -d)
export IBC_PACKAGES
trap 'wait; rm -rf "$IBC_PACKAGES"' EXIT

# The tests build the same sources many times, in different folders. ccache compiles them once.
mkdir -p "$IBC_PACKAGES/.config/ccache"
printf '%s\n' 'hash_dir = false' 'ignore_options = -ffile-prefix-map=*' \
	>"$IBC_PACKAGES/.config/ccache/ccache.conf"

git -c advice.detachedHead=false clone --quiet "file://$PWD" "$IBC_PACKAGES/clone"
make_in_clone deb
make_in_clone --jobs="$(nproc)" install CFLAGS=-O0 DESTDIR="$IBC_PACKAGES/from-source" \
	PLUGINDIR=/usr/lib/collectd

run_pytest "$PYTHON" -m pytest tests/packages --ignore=tests/packages/guest "$@" \
	>"$IBC_PACKAGES/report" 2>&1 &
status=0
IBC_TIMEOUT=120 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 run_pytest tests/kernel/run.sh \
	tests/packages/guest/boot.sh "$PYTHON" -m pytest tests/packages/guest "$@" || status=1
wait $! || status=1
cat "$IBC_PACKAGES/report"
exit "$status"
