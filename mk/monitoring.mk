# The files in packaging/monitoring, and their tests against Debian's Prometheus.

INSTALL_monitoring += $(INSTALL_test) libmicrohttpd12 libprotobuf-c1 python3-yaml
UNPACK_monitoring += $(UNPACK_test) prometheus prometheus-snmp-exporter
TESTS += test-monitoring

.PHONY: test-monitoring bench-write-prometheus snmp-exporter-module

## test-monitoring: the exporter module, alert rules and dashboard against a real Prometheus
test-monitoring: lab tools-monitoring $(BUILD)/monitoring/snmp.yml
	$(PYTEST) tests/monitoring $(PYTEST_ARGS)

## bench-write-prometheus: what collectd's write_prometheus costs on fabrics of four sizes
bench-write-prometheus: lab tools-monitoring
	@$(LAB_ENV) $(PYTHON) -u -m monitoring.writer_limit 4 6 8 10

## snmp-exporter-module: generate BUILD/monitoring/snmp.yml from the MIB, for SNMP_ENTERPRISE
snmp-exporter-module: $(BUILD)/monitoring/snmp.yml

$(BUILD)/monitoring/snmp.yml: packaging/monitoring/generator.yml $(BUILD)/mibs/IBCOUNTERS-MIB.txt \
		| tools-monitoring
	@mkdir -p $(@D)
	cp $< $(@D)/generator.yml
	mibs=$$(realpath $(BASE_MIBS)):$(abspath $(BUILD)/mibs) && cd $(@D) && \
		MIBDIRS=$$mibs SNMP_PERSISTENT_DIR=$$PWD \
		$(abspath $(TOOLS_ROOT))/usr/bin/prometheus-snmp-generator generate \
		--no-fail-on-parse-errors --log.level=warn
