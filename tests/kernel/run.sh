#!/bin/bash
# Runs a command as root on Debian's kernel in QEMU, in the current folder.
#
# Usage: [IBC_BUILD=DIR] [IBC_TOOLS=DIR] run.sh COMMAND [ARGUMENT...]
#
# Output and exit status are the command's; the status is 125 if the guest crashed or hung.
# The guest gets the variables CI, IBC_*, PYTHON* and PYTEST*. `make guest` makes what this needs.
set -eu -o pipefail

here=$(dirname "$(realpath "$0")")
checkout=$(realpath "$here/../..")
build=$(realpath -m "${IBC_BUILD:-$checkout/build}")
tools=$(realpath -m "${IBC_TOOLS:-$checkout/build/tools}")
busybox=$tools/root/bin/busybox
limit=${IBC_GUEST_SECONDS:-1800}

die() {
	echo "$0: $*" >&2
	exit 125
}

# Prints an assignment that any shell can read.
setting() {
	printf "%s='%s'\n" "$1" "${2//\'/\'\\\'\'}"
}

write_settings() {
	setting checkout "$checkout"
	setting build "$build"
	setting tools "$tools"
	setting folder "$(pwd -P)"
	setting command "${*@Q}"
	echo 'set -a'
	for name in ${CI+CI} "${!IBC_@}" "${!PYTHON@}" "${!PYTEST@}"; do
		setting "$name" "${!name}"
	done
	setting IBC_BUILD "$build"
	setting IBC_TOOLS "$tools"
	echo 'set +a'
}

# Copies what the guest needs to mount its root into $1, named in the order of loading.
copy_modules() {
	local number=10 module

	(exec -a modprobe "$tools/root/bin/kmod" --config /dev/null --dirname "$tools/kernel/root" \
		--set-version "$(ls "$tools/kernel/root/lib/modules")" --show-depends \
		--all virtio_pci 9pnet_virtio 9p overlay) |
		sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++' |
		while read -r module; do
			cp "$module" "$1/$((number++))-${module##*/}"
		done
}

[ $# -gt 0 ] || die "give a command to run in the guest"
[ -e "$build/fakeib/fakeib.ko" ] || die "$build has no guest yet: run make guest"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/initramfs/{bin,modules}
cp "$busybox" "$work/initramfs/bin"
cp "$here/init.sh" "$work/initramfs/init"
copy_modules "$work/initramfs/modules"
write_settings "$@" >"$work/initramfs/settings"
(cd "$work/initramfs" && find . | "$busybox" cpio -o -H newc -R 0:0 >../initrd 2>/dev/null)

# At fixed addresses, what QEMU has translated for one process serves the next one too.
for_speed='norandmaps mitigations=off cryptomgr.notests'

# With -icount the guest's clock counts its instructions while it works. It then sees a machine
# of steady speed, however slow the emulation or busy the host, and deadlines keep their meaning.
# QEMU makes its output non-blocking, so cat keeps it off a pipe that other jobs share.
cd "$work"
timeout --foreground "$limit" qemu-system-x86_64 -accel tcg -icount shift=1 -m 1024 \
	-nodefaults -no-user-config -nic none -display none -no-reboot \
	-serial file:console -serial stdio -serial file:status \
	-virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
	-kernel "$tools/kernel/vmlinux" -initrd initrd \
	-append "console=ttyS0 quiet panic=-1 oops=panic $for_speed" </dev/null | cat ||
	echo "$0: QEMU failed, or was stopped after $limit seconds" >&2

if [ ! -s status ]; then
	tail -n 60 console >&2
	die "the command did not finish; above is the end of the guest's console"
fi
exit "$(tr -cd 0-9 <status)"
