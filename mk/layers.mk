# The rule of docs/architecture.md on what may depend on what.

LINTS += lint-layers

.PHONY: lint-layers

lint-layers: $(call objects,core/*/*.c collectd-plugin/*.c snmp-subagent/*.c snmp-subagent/*/*.c)
	@mk/check-layers.sh $^
