# Moves the subagent and the installed MIB to a site's own enterprise number.

## SNMP_ENTERPRISE=N: root the MIB at enterprises.N.199; N may be up to three numbers with dots
SNMP_ENTERPRISE ?=

MIB_SOURCE := mibs/IBCOUNTERS-MIB.txt
MIB := $(BUILD)/mibs/IBCOUNTERS-MIB.txt
ENTERPRISE_STAMP := $(BUILD)/mibs/enterprise

# Rewritten only when the setting changes, so that it rebuilds what depends on it.
$(ENTERPRISE_STAMP): FORCE
	@echo '$(SNMP_ENTERPRISE)' | grep -Eqx '([1-9][0-9]{0,8}(\.(0|[1-9][0-9]{0,8})){0,2})?' || { \
		echo 'SNMP_ENTERPRISE="$(SNMP_ENTERPRISE)": expected an enterprise number such as' \
			'32473, with at most two more numbers after it, as in 32473.1.2' >&2; exit 1; }
	@mkdir -p $(@D)
	@echo '$(SNMP_ENTERPRISE)' | cmp -s - $@ || echo '$(SNMP_ENTERPRISE)' > $@

$(BUILD)/obj/snmp-subagent/root.o: $(ENTERPRISE_STAMP)
$(BUILD)/obj/snmp-subagent/root.o: ALL_CPPFLAGS += \
	$(if $(SNMP_ENTERPRISE),-DIBC_ENTERPRISE=$(subst .,$(comma),$(SNMP_ENTERPRISE)))

# Each number gets a name, since smilint complains of a node without one.
ENTERPRISE_ARCS = $(subst ., ,$(SNMP_ENTERPRISE))
NAMED_ARCS = $(foreach n,1 2 3,$(patsubst %,ibcSite$(n)(%),$(word $(n),$(ENTERPRISE_ARCS))))
MOVE_ROOT = sed 's/{ enterprises .* 199 }/{ enterprises $(strip $(NAMED_ARCS)) 199 }/'

$(MIB): $(MIB_SOURCE) $(ENTERPRISE_STAMP)
	$(if $(SNMP_ENTERPRISE),$(MOVE_ROOT),cat) $< > $@

# The subagent's unit tests load the MIB, and so the modules that it imports from.
UNPACK_unit += erlang-snmp
unit-snmp_%: export IBC_TOOLS = $(TOOLS)
