# `tools-NAME` fetches the Debian packages of one purpose: apt installs INSTALL_NAME, and
# UNPACK_NAME is unpacked under $(TOOLS_ROOT). Whatever carries a service must be unpacked, and
# the libraries that it needs installed. Any fragment may add to a list or start a purpose.

INSTALL_build += gcc libc6-dev libibumad-dev libsqlite3-dev libmnl-dev \
	$(foreach program,$(PROGRAMS),$(INSTALL_$(program)))
UNPACK_build += $(foreach program,$(PROGRAMS),$(UNPACK_$(program)))
INSTALL_agent += libsnmp-dev
# It depends on the daemon's package.
UNPACK_plugin += $(if $(COLLECTD_SRC),,collectd-dev)

INSTALL_demo += python3 ibsim-utils infiniband-diags snmp libcap2 libopensm9 libosmcomp5 \
	libosmvendor5 libwrap0 libyajl2
# Debian's main archive has the base MIBs only in erlang-snmp.
UNPACK_demo += opensm snmpd collectd-core erlang-snmp

INSTALL_unit += check

INSTALL_test += $(INSTALL_demo) python3-pytest python3-pytest-xdist libgcrypt20 \
	libnetsnmptrapd40 smitools
UNPACK_test += $(UNPACK_demo) snmptrapd

INSTALL_lint += clang-format clang-tidy shellcheck black flake8 mypy python3-pytest smitools
UNPACK_lint += erlang-snmp

NEVER_INSTALL += opensm rdma-core ibacm srptools snmpd snmptrapd collectd collectd-core \
	erlang-base prometheus prometheus-snmp-exporter prometheus-node-exporter

tools-%: FORCE
	@mk/fetch.sh $(TOOLS) '$(sort $(INSTALL_$*))' '$(sort $(UNPACK_$*))' '$(NEVER_INSTALL)'

.PHONY: FORCE
