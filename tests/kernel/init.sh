#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. Its root is the host's, with every write kept in memory.
# run.sh puts it in the initramfs, beside /modules and /settings.
set -e
/bin/busybox --install -s /bin

# shellcheck source=/dev/null
. /settings
: "${checkout:?}" "${build:?}" "${tools:?}" "${folder:?}" "${command:?}"

for module in /modules/*; do
	insmod "$module"
done

mkdir -p /host /memory /merged /guest
mount -t 9p -o ro,trans=virtio,version=9p2000.L,msize=512000,cache=loose host /host
mount -t tmpfs memory /memory
mkdir /memory/upper /memory/work
mount -t overlay -o lowerdir=/host,upperdir=/memory/upper,workdir=/memory/work root /merged
mount -o bind /merged /guest

cd /guest
mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t debugfs debugfs sys/kernel/debug
mount -t devtmpfs devtmpfs dev
ln -s /proc/self/fd dev/fd
mkdir -p etc/modprobe.d usr/lib/modules
mount -t tmpfs -o mode=755 run run
mount -t tmpfs -o mode=755 options etc/modprobe.d
mkdir -m 1777 dev/shm run/tmp

# These may lie under what was just covered, or in a home that a test's second user can't enter.
for path in "$checkout" "$build" "$tools" "$folder"; do
	mkdir -p ".$path"
	mount -o bind "/merged$path" ".$path"
	while [ -n "$path" ]; do
		chmod a+x ".$path"
		path=${path%/*}
	done
done

mount -o bind ".$tools/kernel/root/lib/modules" usr/lib/modules
cp --remove-destination /bin/busybox ".$tools/root/bin/kmod" usr/bin
for name in modprobe insmod rmmod lsmod; do
	ln -sf ../bin/kmod "usr/sbin/$name"
done
ln -sf busybox usr/bin/ping
cp ".$build/fakeib/fakeib.ko" run
cat >etc/modprobe.d/fakeib.conf <<'END'
install fakeib /sbin/modprobe ib_core && /sbin/insmod /run/fakeib.ko $CMDLINE_OPTS
END
hostname ibcounters-guest
ip link set lo up

# The serial ports are the kernel's console, the command's output and its exit status.
stty -F dev/ttyS1 raw -echo
export PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/run/tmp TMPDIR=/run/tmp LANG=C.UTF-8
exec /bin/busybox switch_root /guest /bin/bash -c "
	(cd \"\$0\" && $command) </dev/null 2>&1 | cat >/dev/ttyS1
	echo \${PIPESTATUS[0]} >/dev/ttyS2
	busybox poweroff -f" "$folder"
