#!/bin/sh
# Unpacks Debian's current kernel and its headers into DIR. Installs nothing.
#
# Usage: fetch-kernel.sh DIR KMOD
#
# DIR/vmlinux is made last; DIR/headers and DIR/root/lib/modules are ready by then.
set -eu

dir=$1
kmod=$2

# Prints the packages that $1 depends on whose names start with $2.
dependencies() {
	apt-cache depends "$1" | sed -n "s/^ *Depends: \($2.*\)/\1/p" | grep -m 1 .
}

if [ "$(dpkg --print-architecture)" != amd64 ]; then
	echo "$0: the guest runs this machine's programs, so it needs an amd64 machine" >&2
	exit 1
fi

image=$(dependencies linux-image-amd64 linux-image-)
release=${image#linux-image-}
headers=linux-headers-$release
common=$(dependencies "$headers" linux-headers-)
kbuild=$(dependencies "$headers" linux-kbuild-)

rm -rf "$dir"
"$(dirname "$0")/../../mk/fetch.sh" "$dir" '' "$image $headers $common $kbuild" ''

# The packages leave both of these to their installation.
ln -s "$(realpath "$kmod")" "$dir/depmod"
"$dir/depmod" --basedir "$dir/root" "$release"
rm "$dir/depmod"
sed -i 's|^include /usr/src/|include ../|' "$dir/root/usr/src/$headers/Makefile"

ln -s "root/usr/src/$headers" "$dir/headers"

# Under emulation, a kernel takes as long to decompress itself as to boot.
/usr/bin/python3 -c '
import lzma, sys
image = sys.stdin.buffer.read()
sys.stdout.buffer.write(lzma.LZMADecompressor().decompress(image[image.index(b"\xfd7zXZ") :]))
' <"$dir/root/boot/vmlinuz-$release" >"$dir/vmlinux.part"
mv "$dir/vmlinux.part" "$dir/vmlinux"
