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

# The guest cannot read what the machine's user cannot, and must not start the machine's services.
rm -rf /etc/{shadow,gshadow}{,-} /etc/.pwd.lock /etc/{fstab,hostname,machine-id} /.dockerenv \
	/var/lib/dpkg/{lock,lock-frontend,triggers/Lock} /var/cache/debconf/passwords.dat \
	/etc/dpkg/dpkg.cfg.d /usr/sbin/policy-rc.d /etc/{collectd,ibcounters} /etc/snmp/snmpd.conf* \
	/var/{agentx,lib/collectd,lib/snmp,lib/ibcounters,log/journal}
pwconv
grpconv
echo "127.0.0.1 localhost ibcounters-guest" >/etc/hosts
printf '%s\n' force-unsafe-io force-confmiss no-triggers >/etc/dpkg/dpkg.cfg
DEBIAN_FRONTEND=noninteractive dpkg --install "$IBC_PACKAGES"/needed/*.deb >/run/log 2>&1 || {
	cat /run/log
	exit 1
}

rm -rf /etc/systemd/system/* /lib/systemd/system/*.target.wants /lib/systemd/system-generators \
	/etc/udev/rules.d/* /lib/udev/rules.d/*
cat >/etc/systemd/system/guest.target <<END
[Unit]
Wants=systemd-journald.service systemd-udevd.service snmpd.service
After=systemd-journald.service systemd-udevd.service snmpd.service
END

# systemd must be process 1, and this is not.
unshare --pid --fork --mount-proc /lib/systemd/systemd --unit=guest.target &
until [ -S /run/systemd/private ]; do
	kill -0 $!
	sleep 0.1
done
inside=(nsenter --pid="/proc/$!/ns/pid_for_children" --mount="/proc/$!/ns/mnt" --wd="$PWD")
"${inside[@]}" systemctl start guest.target
"${inside[@]}" "$@"
