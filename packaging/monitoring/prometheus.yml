# Keep the job for the front end that you run. Both give each port the labels node and port, which
# the rules and the dashboard rely on.
global:
  scrape_interval: 30s
  scrape_timeout: 30s
  evaluation_interval: 30s

rule_files:
  - recording-rules.yml
  - alert-rules.yml

scrape_configs:
  - job_name: ibcounters-collectd
    static_configs:
      - targets: ["localhost:9103"] # collectd's write_prometheus
    metric_relabel_configs:
      - {source_labels: [exported_instance], target_label: node}
      - {source_labels: [ibcounters], target_label: port}
      - {action: labeldrop, regex: exported_instance|ibcounters}

  - job_name: ibcounters-snmp
    metrics_path: /snmp
    params:
      module: [ibcounters]
    static_configs:
      - targets: ["localhost:161"] # the hosts that run snmpd and ibcounters-agent
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {source_labels: [__address__], target_label: instance}
      - {target_label: __address__, replacement: "localhost:9116"} # prometheus-snmp-exporter
    metric_relabel_configs:
      - {source_labels: [ibcPortNodeName], target_label: node}
      - {source_labels: [ibcPortName], target_label: port}
      - {action: labeldrop, regex: ibcPortNodeName|ibcPortName}
