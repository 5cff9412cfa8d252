# For promtool. Each alert fires from either front end's series, and stays quiet on its near miss.
rule_files:
  - ../../packaging/monitoring/recording-rules.yml
  - ../../packaging/monitoring/alert-rules.yml
evaluation_interval: 1m

tests:
  - name: link down, but not on a spare port or after a short outage
    interval: 1m
    input_series:
      - {series: 'ibcPortState{instance="s", node="a", port="p:1"}', values: 4x5 1x10}
      - {series: 'collectd_ibcounters_ib_state{instance="c", node="a", port="p:1"}', values: 4x5 2x10}
      - {series: 'ibcPortState{instance="s", node="a", port="p:2"}', values: 1x16}
      - {series: 'ibcPortState{instance="s", node="a", port="p:3"}', values: 4x9 1 4x5}
      - {series: 'ibcPortState{instance="s", node="a", port="p:4"}', values: 4x5 5x10} # ActiveDefer
    alert_rule_test:
      - eval_time: 10m
        alertname: IbLinkDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: s, node: a, port: "p:1"}
            exp_annotations: {summary: "a p:1 is no longer active"}
          - exp_labels: {severity: critical, instance: c, node: a, port: "p:1"}
            exp_annotations: {summary: "a p:1 is no longer active"}

  - name: flapping, but not after one outage
    interval: 1m
    input_series:
      - {series: 'ibcTotalLinkDowned{instance="s", node="a", port="p:1"}', values: 0x20 1x10 2x10 3x30}
      - series: 'collectd_ibcounters_ib_link_error_recovery_total{type="downed", instance="c", node="a", port="p:1"}'
        values: 0x20 1x10 2x10 3x30
      - {series: 'ibcTotalLinkDowned{instance="s", node="a", port="p:2"}', values: 7x30 8x40}
    alert_rule_test:
      - eval_time: 65m
        alertname: IbLinkFlapping
        exp_alerts:
          - exp_labels: {severity: warning, counter: LinkDowned, instance: s, node: a, port: "p:1"}
            exp_annotations: {summary: "a p:1 keeps going down"}
          - exp_labels: {severity: warning, counter: LinkDowned, instance: c, node: a, port: "p:1"}
            exp_annotations: {summary: "a p:1 keeps going down"}

  - name: no flapping when a young series has one outage
    interval: 1m
    input_series:
      - {series: 'ibcTotalLinkDowned{instance="s", node="a", port="p:1"}', values: 0x5 1x10}
    alert_rule_test:
      - {eval_time: 12m, alertname: IbLinkFlapping}

  - name: degraded, but not while the link is down
    interval: 1m
    input_series:
      - {series: 'ibcPortRate{instance="s", node="a", port="p:1"}', values: 100000x5 25000x10}
      - {series: 'ibcPortState{instance="s", node="a", port="p:1"}', values: 4x16}
      - {series: 'collectd_ibcounters_ib_rate{instance="c", node="a", port="p:1"}', values: 100x5 25x10}
      - {series: 'collectd_ibcounters_ib_state{instance="c", node="a", port="p:1"}', values: 4x16}
      - {series: 'ibcPortRate{instance="s", node="a", port="p:2"}', values: 100000x5 10000x10}
      - {series: 'ibcPortState{instance="s", node="a", port="p:2"}', values: 4x5 1x10}
    alert_rule_test:
      - eval_time: 14m
        alertname: IbLinkDegraded
        exp_alerts:
          - exp_labels: {severity: warning, instance: s, node: a, port: "p:1"}
            exp_annotations: {summary: "a p:1 runs below its former rate"}
          - exp_labels: {severity: warning, instance: c, node: a, port: "p:1"}
            exp_annotations: {summary: "a p:1 runs below its former rate"}

  - name: no degradation from the rate that a link showed while it was down
    interval: 1m
    input_series:
      - {series: 'ibcPortRate{instance="s", node="a", port="p:1"}', values: 25000x2 40000x2 25000x10}
      - {series: 'ibcPortState{instance="s", node="a", port="p:1"}', values: 4x2 1x2 4x10}
    alert_rule_test:
      - {eval_time: 14m, alertname: IbLinkDegraded}

  - name: errors that go on, but not a trickle or one burst
    interval: 1m
    input_series:
      - {series: 'ibcTotalSymbolErrors{instance="s", node="a", port="p:1"}', values: 0+3x20}
      - series: 'collectd_ibcounters_ib_packets_rx_total{type="errors", instance="c", node="a", port="p:1"}'
        values: 0+3x20
      - {series: 'ibcTotalSymbolErrors{instance="s", node="a", port="p:2"}', values: 0+1x20}
      - {series: 'ibcTotalSymbolErrors{instance="s", node="a", port="p:3"}', values: 0x15 5000x5}
    alert_rule_test:
      - eval_time: 19m
        alertname: IbErrorRateHigh
        exp_alerts:
          - exp_labels: {severity: warning, counter: SymbolErrors, instance: s, node: a, port: "p:1"}
            exp_annotations: {summary: "a p:1 has many SymbolErrors"}
          - exp_labels: {severity: warning, counter: RcvErrors, instance: c, node: a, port: "p:1"}
            exp_annotations: {summary: "a p:1 has many RcvErrors"}

  - name: saturation
    interval: 1m
    input_series:
      - {series: 'ibcPortSaturated{ibcPortSaturated="0x800000", instance="s", node="a", port="p:1"}', values: 1x10}
      - {series: 'ibcPortSaturated{ibcPortSaturated="0x000000", instance="s", node="a", port="p:2"}', values: 1x10}
      - {series: 'collectd_ibcounters_count{type="saturated", instance="c", node="a", port="p:1"}', values: 2x10}
      - {series: 'collectd_ibcounters_count{type="saturated", instance="c", node="a", port="p:2"}', values: 0x10}
    alert_rule_test:
      - eval_time: 8m
        alertname: IbCounterSaturated
        exp_alerts:
          - exp_labels: {severity: warning, instance: s, node: a, port: "p:1"}
            exp_annotations: {summary: "a p:1 has a stuck counter; reset it"}
          - exp_labels: {severity: warning, instance: c, node: a, port: "p:1"}
            exp_annotations: {summary: "a p:1 has a stuck counter; reset it"}

  - name: unreachable ports
    interval: 1m
    input_series:
      - {series: 'ibcUnreachablePorts{instance="s"}', values: 36x10}
      - {series: 'collectd_ibcounters_count{port="unreachable_ports", instance="c"}', values: 2x10}
      - {series: 'ibcUnreachablePorts{instance="t"}', values: 0x6 5 0x4}
    alert_rule_test:
      - eval_time: 8m
        alertname: IbPortsUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, instance: s}
            exp_annotations: {summary: s cannot read 36 ports}
          - exp_labels: {severity: warning, instance: c}
            exp_annotations: {summary: c cannot read 2 ports}

  - name: a collector that stops or loses its ports, but not one that never had any
    interval: 1m
    input_series:
      - {series: 'ibcPortCount{instance="s"}', values: 2x3 stale}
      - {series: 'collectd_ibcounters_count{port="ports", instance="c"}', values: 2x3 0x20}
      - {series: 'ibcPortCount{instance="t"}', values: 0x24}
      - {series: 'ibcPortCount{instance="u"}', values: 2x24}
    alert_rule_test:
      - eval_time: 20m
        alertname: IbCollectorSilent
        exp_alerts:
          - exp_labels: {severity: critical, instance: s}
            exp_annotations: {summary: s reports no ports any more}
          - exp_labels: {severity: critical, instance: c}
            exp_annotations: {summary: c reports no ports any more}
