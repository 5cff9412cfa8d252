#!/bin/bash
# Makes the guest a Debian system under systemd, with udev, snmpd and collectd, and runs a command
# there. Only for the guest, whose writes vanish.
#
# Usage: boot.sh COMMAND [ARGUMENT...]
set -eu

if [ "$(uname -n)" != ibcounters-guest ]; then
	echo "$0: this rewrites the system, so it runs only in the guest" >&2
	exit 1
fi

# Puts empty folders over these, which is quicker than deleting their files.
cover() {
	mkdir -p "$@"
	for folder; do
		mount -t tmpfs -o mode=755 empty "$folder"
	done
}

# dpkg would read every package's list of files at each run. One package stands for them all.
condense_dpkg_database() {
	local installed

	# shellcheck disable=SC2016 # the fields are dpkg's
	installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package} (= ${Version}),\n' |
		sed -n '/^installed ibcounters-/d; s/^installed / /p')
	cover /var/lib/dpkg /etc/dpkg
	mkdir /var/lib/dpkg/{info,updates}
	touch /var/lib/dpkg/info/machine.list
	cat >/var/lib/dpkg/status <<-END
		Package: machine
		Status: install ok installed
		Version: 1
		Architecture: all
		Maintainer: none
		Description: all that is installed
		Provides: $installed acl, collectd-core (= 5.12.0), snmpd, systemd, udev
	END
}

# The machine's own services, settings and secrets stay out of the guest.
cover /etc/{systemd,udev,snmp,collectd} /lib/{systemd,udev} /var/{log,lib/{collectd,snmp,systemd}}
rm -rf /etc/{{shadow,gshadow}{,-},.pwd.lock,fstab,hostname,machine-id,ibcounters} \
	/usr/sbin/policy-rc.d /var/{agentx,lib/ibcounters}
echo "127.0.0.1 localhost ibcounters-guest" >/etc/hosts
# Without one, systemd would enable every unit as on a first boot.
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
condense_dpkg_database

tar --extract --keep-directory-symlink --no-overwrite-dir --directory=/ \
	--file="$IBC_TOOLS/system/root.tar"
rm -r /lib/systemd/system-generators
systemd-sysusers --inline 'u Debian-snmp -' 2>/dev/null
chown Debian-snmp /var/lib/snmp

mkdir -p /etc/systemd/system
cat >/etc/systemd/system/guest.target <<END
[Unit]
Wants=systemd-journald.service systemd-udevd.service snmpd.service
After=systemd-journald.service systemd-udevd.service snmpd.service
END

# systemd must be process 1, and this is not. The guest stops once no one holds our output.
unshare --pid --fork --mount-proc /lib/systemd/systemd --unit=guest.target >/dev/null 2>&1 &
until [ -S /run/systemd/private ]; do
	kill -0 $!
	sleep 0.1
done
inside=(nsenter --pid="/proc/$!/ns/pid_for_children" --mount="/proc/$!/ns/mnt" --wd="$PWD")
"${inside[@]}" systemctl start guest.target
"${inside[@]}" "$@"
