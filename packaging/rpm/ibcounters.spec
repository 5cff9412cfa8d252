# No RPM distribution is known to ship the headers of collectd's daemon. Name a configured source
# tree of the version that will load the plugin:
#
#   rpmbuild -ba --define 'collectd_src /path/to/collectd-5.12.0' ibcounters.spec
#
# Or leave a program out, with `--without` and `plugin`, `agent`, `cli` or `proxy`.
%bcond_without plugin
%bcond_without agent
%bcond_without cli
%bcond_without proxy
%global programs %{?with_plugin:plugin} %{?with_agent:agent} %{?with_cli:cli} %{?with_proxy:proxy}

# For an rpmbuild without systemd's macros, such as Debian's.
%{!?_unitdir:%global _unitdir %{_prefix}/lib/systemd/system}

Name:           ibcounters
Version:        1.1.0
Release:        1%{?dist}
Summary:        Read and reset InfiniBand port counters
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  libmnl-devel
BuildRequires:  make
BuildRequires:  rdma-core-devel
BuildRequires:  sqlite-devel
BuildRequires:  systemd-rpm-macros
%if %{with agent} || %{with proxy}
BuildRequires:  net-snmp-devel
%endif
%if %{with cli}
BuildRequires:  json-c-devel >= 0.14
BuildRequires:  ncurses-devel
%endif

%global about %{expand:
ibcounters reads the counters of InfiniBand and other RDMA ports, on one host
or across a subnet, and resets them without disturbing their totals.}

%global settings PREFIX=%{_prefix} SBINDIR=%{_sbindir} PLUGINDIR=%{_libdir}/collectd \\\
    UNITDIR=%{_unitdir} PROGRAMS='%{programs}' %{?collectd_src:COLLECTD_SRC='%{collectd_src}'}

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

%package cli
Summary:        InfiniBand port counters: command line
Requires:       %{name}-common = %{version}-%{release}

%description cli %{about}

This package has the ibcounters command, which names bad cables, shows and
resets ports, and serves as a check for Nagios, Slurm and NHC.

%package collectd
Summary:        InfiniBand port counters: collectd plugin
Requires:       %{name}-common = %{version}-%{release}
Requires:       collectd >= 5.12
Requires:       collectd < 6

%description collectd %{about}

This package has the plugin that sends the totals and events to collectd.

%package common
Summary:        InfiniBand port counters: MIB, manual and shared state
BuildArch:      noarch
Requires(post): systemd

%description common %{about}

This package has the MIB, the manual and the examples. It sets up the user and
the folder of the ledger that the subagent and the collectd plugin share.

%package proxy
Summary:        InfiniBand port counters: switches as SNMP devices
Requires:       %{name}-agent = %{version}-%{release}
Requires(post): %{name}-common systemd

%description proxy %{about}

This package has the read-only SNMP agent that serves each switch as a device
of its own, with IF-MIB and LLDP-MIB. It listens nowhere until it is set up.

%prep
%setup -q

%build
%set_build_flags
%make_build %{settings}

%install
%make_install %{settings}
%if %{with plugin}
# rpm strips only executable files, and only from those does it learn the libraries.
chmod 755 %{buildroot}%{_libdir}/collectd/ibcounters.so
install -D -m 644 -t %{buildroot}%{_unitdir}/collectd.service.d packaging/systemd/collectd.service.d/*
%endif
%if %{with agent}
install -D -m 644 -t %{buildroot}%{_sysconfdir}/ibcounters packaging/examples/ibcounters.conf
%endif
%if %{with proxy}
install -D -m 640 -t %{buildroot}%{_sysconfdir}/ibcounters packaging/examples/proxy.conf
%endif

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

%post proxy
systemd-sysusers ibcounters-proxy.conf || :
systemd-tmpfiles --create ibcounters-proxy.conf || :
%{?systemd_post:%systemd_post ibcounters-proxy.service}

%preun proxy
%{?systemd_preun:%systemd_preun ibcounters-proxy.service}

%postun proxy
%{?systemd_postun_with_restart:%systemd_postun_with_restart ibcounters-proxy.service}

# The package does not own the state folder, so erasing it leaves the ledger.
%post common
systemd-sysusers ibcounters.conf || :
systemd-tmpfiles --create ibcounters.conf || :

# rpmbuild makes no package that lacks a list of files.
%if %{with agent}
%files agent
%dir %{_sysconfdir}/ibcounters
%config(noreplace) %{_sysconfdir}/ibcounters/ibcounters.conf
%{_mandir}/man8/ibcounters-agent.8*
%{_prefix}/lib/tmpfiles.d/ibcounters-agent.conf
%{_prefix}/lib/udev/rules.d/90-ibcounters.rules
%{_sbindir}/ibcounters-agent
%{_unitdir}/ibcounters-agent.service
%endif

%if %{with cli}
%files cli
%{_bindir}/ibcounters
%{_datadir}/bash-completion/completions/ibcounters
%{_mandir}/man1/ibcounters.1*
%endif

%if %{with plugin}
%files collectd
%{_libdir}/collectd/ibcounters.so
%{_unitdir}/collectd.service.d
%endif

%if %{with proxy}
%files proxy
%config(noreplace) %verify(not group) %{_sysconfdir}/ibcounters/proxy.conf
%{_mandir}/man8/ibcounters-proxy.8*
%{_prefix}/lib/sysusers.d/ibcounters-proxy.conf
%{_prefix}/lib/tmpfiles.d/ibcounters-proxy.conf
%{_sbindir}/ibcounters-proxy
%{_unitdir}/ibcounters-proxy.service
%endif

%files common
%license LICENSE
%doc docs/*.md
%{_datadir}/ibcounters
%{_datadir}/snmp/mibs/IBCOUNTERS-MIB.txt
%{_mandir}/man5/*
%{_prefix}/lib/sysusers.d/ibcounters.conf
%{_prefix}/lib/tmpfiles.d/ibcounters.conf
