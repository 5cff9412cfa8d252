# No RPM distribution is known to ship the headers of collectd's daemon. Name a configured source
# tree of the version that will load the plugin:
#
#   rpmbuild -ba --define 'collectd_src /path/to/collectd-5.12.0' ibcounters.spec

# For an rpmbuild without systemd's macros, such as Debian's.
%{!?_unitdir:%global _unitdir %{_prefix}/lib/systemd/system}

Name:           ibcounters
Version:        1.0.0
Release:        1%{?dist}
Summary:        Read and reset InfiniBand port counters
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  libmnl-devel
BuildRequires:  make
BuildRequires:  net-snmp-devel
BuildRequires:  rdma-core-devel
BuildRequires:  sqlite-devel
BuildRequires:  systemd-rpm-macros

%global about %{expand:
ibcounters reads the counters of InfiniBand and other RDMA ports, on one host
or across a subnet, and resets them without disturbing their totals.}

%global settings PREFIX=%{_prefix} SBINDIR=%{_sbindir} PLUGINDIR=%{_libdir}/collectd \\\
    UNITDIR=%{_unitdir} %{?collectd_src:COLLECTD_SRC='%{collectd_src}'}

%description %{about}

%package agent
Summary:        InfiniBand port counters: SNMP subagent
Requires:       %{name}-common = %{version}-%{release}
Requires:       acl
Requires:       net-snmp
Requires(post): %{name}-common systemd
Requires(postun): acl

%description agent %{about}

This package has the AgentX subagent, through which snmpd serves and resets
the counters. It grants no SNMP access by itself.

%package collectd
Summary:        InfiniBand port counters: collectd plugin
Requires:       %{name}-common = %{version}-%{release}
Requires:       collectd >= 5.12

%description collectd %{about}

This package has the plugin that sends the totals and events to collectd.

%package common
Summary:        InfiniBand port counters: MIB, manual and shared state
BuildArch:      noarch
Requires(post): systemd

%description common %{about}

This package has the MIB, the manual and the examples. It sets up the user and
the folder of the ledger that the subagent and the collectd plugin share.

%prep
%setup -q

%build
%set_build_flags
%make_build %{settings}

%install
%make_install %{settings}
# rpm strips only executable files, and only from those does it learn the libraries.
chmod 755 %{buildroot}%{_libdir}/collectd/ibcounters.so
install -D -m 644 -t %{buildroot}%{_sysconfdir}/ibcounters packaging/examples/ibcounters.conf
cp -r packaging/systemd/collectd.service.d %{buildroot}%{_unitdir}

%post agent
systemd-tmpfiles --create ibcounters-agent.conf || :
if [ -S /run/udev/control ]; then
    udevadm control --reload || :
    udevadm trigger --subsystem-match=infiniband_mad || :
fi
%{?systemd_post:%systemd_post ibcounters-agent.service}

%preun agent
%{?systemd_preun:%systemd_preun ibcounters-agent.service}

%postun agent
if [ "$1" -eq 0 ]; then
    for path in /dev/infiniband/umad* /var/agentx; do
        [ ! -e "$path" ] || setfacl -x user:ibcounters "$path" || :
    done
fi
%{?systemd_postun_with_restart:%systemd_postun_with_restart ibcounters-agent.service}

# The package does not own the state folder, so erasing it leaves the ledger.
%post common
systemd-sysusers ibcounters.conf || :
systemd-tmpfiles --create ibcounters.conf || :

%files agent
%dir %{_sysconfdir}/ibcounters
%config(noreplace) %{_sysconfdir}/ibcounters/ibcounters.conf
%{_mandir}/man8/*
%{_prefix}/lib/tmpfiles.d/ibcounters-agent.conf
%{_prefix}/lib/udev/rules.d/90-ibcounters.rules
%{_sbindir}/ibcounters-agent
%{_unitdir}/ibcounters-agent.service

%files collectd
%{_libdir}/collectd/ibcounters.so
%{_unitdir}/collectd.service.d

%files common
%license LICENSE
%doc docs/*.md
%{_datadir}/ibcounters
%{_datadir}/snmp/mibs/IBCOUNTERS-MIB.txt
%{_mandir}/man5/*
%{_prefix}/lib/sysusers.d/ibcounters.conf
%{_prefix}/lib/tmpfiles.d/ibcounters.conf
