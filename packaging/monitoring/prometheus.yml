# Keep the jobs that you need; docs/monitoring.md explains them. The rules and the dashboard rely on
# the labels that they set: node, port, guid and where.
global:
  scrape_interval: 30s
  scrape_timeout: 30s
  evaluation_interval: 30s

rule_files:
  - recording-rules.yml
  - alert-rules.yml

scrape_configs:
  # Hosts, through collectd.
  - job_name: ibcounters-collectd
    static_configs:
      - targets: ["localhost:9103"] # collectd's write_prometheus
    metric_relabel_configs:
      - {source_labels: [exported_instance], target_label: node}
      - {source_labels: [ibcounters], target_label: port}
      - {action: labeldrop, regex: exported_instance|ibcounters}
      # A remote port goes by its number. Its GUID keeps two nodes of one name apart.
      - {source_labels: [port], regex: "(0x[0-9a-f]{16}):.*", target_label: guid}
      - {source_labels: [port], regex: "0x[0-9a-f]{16}:(.*)", target_label: port}

  # Hosts that run snmpd and ibcounters-agent in place of collectd.
  - job_name: ibcounters-snmp
    metrics_path: /snmp
    params:
      module: [ibcounters]
    static_configs:
      - targets: ["localhost:161"]
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {source_labels: [__address__], target_label: instance}
      - {target_label: __address__, replacement: "localhost:9116"} # prometheus-snmp-exporter
    metric_relabel_configs:
      - {source_labels: [ibcPortNodeName], target_label: node}
      - {source_labels: [ibcPortName], target_label: port}
      - {source_labels: [port], regex: "(0x[0-9a-f]{16}):.*", target_label: guid}
      - {source_labels: [port], regex: "0x[0-9a-f]{16}:(.*)", target_label: port}
      # The evidence that follows the place changes all the time, and each text would be a new series.
      - {source_labels: [ibcProblemText], regex: "(.*?): .*", target_label: where}
      - {action: labeldrop, regex: ibcPortNodeName|ibcPortName|ibcProblemText}

  # A fabric, through ibcounters-proxy, takes these two jobs. This one has its problems and resets.
  - job_name: ibcounters-fabric
    metrics_path: /snmp
    params:
      module: [ibcounters_summary]
    static_configs:
      - targets: ["localhost:1161"]
    relabel_configs: &target_labels
      - {source_labels: [__address__], target_label: __param_target}
      - {target_label: instance, replacement: fabric} # its name in alerts and in the dashboard
      - {target_label: __address__, replacement: "localhost:9116"} # prometheus-snmp-exporter
    metric_relabel_configs: &series_labels
      - {source_labels: [switch], target_label: node}
      - {source_labels: [ibcPortName], target_label: port}
      - {source_labels: [port], regex: "(0x[0-9a-f]{16}):.*", target_label: guid}
      - {source_labels: [port], regex: "0x[0-9a-f]{16}:(.*)", target_label: port}
      - {source_labels: [ibcProblemText], regex: "(.*?): .*", target_label: where}
      - {action: labeldrop, regex: ibcPortNodeName|ibcPortName|ibcProblemText}

  # And this one has each switch's ports.
  - job_name: ibcounters-switches
    metrics_path: /snmp
    params:
      module: [ibcounters]
    file_sd_configs:
      - files: [ibcounters-switches.json] # from `ibcounters targets --format prometheus`
    # A request that fails to pick its switch gets the whole fabric.
    sample_limit: 10000
    relabel_configs: *target_labels
    metric_relabel_configs: *series_labels
