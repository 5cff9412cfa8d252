# For promtool. Each alert fires from SNMP's series and from collectd's, and stays quiet on its near miss.
rule_files:
  - ../../packaging/monitoring/recording-rules.yml
  - ../../packaging/monitoring/alert-rules.yml
evaluation_interval: 1m

tests:
  - name: each kind of problem has its alert, with SNMP's severity or else that of its kind
    interval: 1m
    input_series:
      - {series: 'ibcProblemSeverity{ibcProblemKind="down", instance="s", where="a:1"}', values: 2x10}
      - {series: 'collectd_ibcounters_count{port="problems_down", instance="c", node="b"}', values: 2x10}
      - {series: 'ibcProblemSeverity{ibcProblemKind="flapping", instance="s", where="a:1"}', values: 3x10}
      - {series: 'collectd_ibcounters_count{port="problems_flapping", instance="c", node="b"}', values: 2x10}
      - {series: 'ibcProblemSeverity{ibcProblemKind="errors", instance="s", where="a:1"}', values: 3x10}
      - {series: 'collectd_ibcounters_count{port="problems_errors", instance="c", node="b"}', values: 2x10}
      - {series: 'ibcProblemSeverity{ibcProblemKind="degraded", instance="s", where="a:1"}', values: 3x10}
      - {series: 'collectd_ibcounters_count{port="problems_degraded", instance="c", node="b"}', values: 2x10}
      - {series: 'ibcProblemSeverity{ibcProblemKind="stuck", instance="s", where="a:1"}', values: 3x10}
      - {series: 'collectd_ibcounters_count{port="problems_stuck", instance="c", node="b"}', values: 2x10}
      - {series: 'ibcProblemSeverity{ibcProblemKind="drops", instance="s", where="a:1"}', values: 3x10}
      - {series: 'collectd_ibcounters_count{port="problems_drops", instance="c", node="b"}', values: 2x10}
      - {series: 'ibcProblemSeverity{ibcProblemKind="unreachable", instance="s", where="a:1"}', values: 2x10}
      - {series: 'collectd_ibcounters_count{port="problems_unreachable", instance="c", node="b"}', values: 2x10}
      - {series: 'ibcProblemSeverity{ibcProblemKind="missing", instance="s", where="a:1"}', values: 2x10}
      - {series: 'collectd_ibcounters_count{port="problems_missing", instance="c", node="b"}', values: 2x10}
    alert_rule_test:
      - eval_time: 8m
        alertname: IbLinkDown
        exp_alerts:
          - exp_labels: {severity: warning, kind: down, instance: s, where: "a:1"}
            exp_annotations: {summary: "a:1: a link is down"}
          - exp_labels: {severity: critical, kind: down, instance: c, where: b}
            exp_annotations: {summary: "b: a link is down"}
      - eval_time: 8m
        alertname: IbLinkFlapping
        exp_alerts:
          - exp_labels: {severity: critical, kind: flapping, instance: s, where: "a:1"}
            exp_annotations: {summary: "a:1: a link keeps going down"}
          - exp_labels: {severity: warning, kind: flapping, instance: c, where: b}
            exp_annotations: {summary: "b: a link keeps going down"}
      - eval_time: 8m
        alertname: IbErrorRateHigh
        exp_alerts:
          - exp_labels: {severity: critical, kind: errors, instance: s, where: "a:1"}
            exp_annotations: {summary: "a:1: a cable has too many errors"}
          - exp_labels: {severity: warning, kind: errors, instance: c, where: b}
            exp_annotations: {summary: "b: a cable has too many errors"}
      - eval_time: 8m
        alertname: IbLinkDegraded
        exp_alerts:
          - exp_labels: {severity: critical, kind: degraded, instance: s, where: "a:1"}
            exp_annotations: {summary: "a:1: a link is narrower or slower than it should be"}
          - exp_labels: {severity: warning, kind: degraded, instance: c, where: b}
            exp_annotations: {summary: "b: a link is narrower or slower than it should be"}
      - eval_time: 8m
        alertname: IbCounterSaturated
        exp_alerts:
          - exp_labels: {severity: critical, kind: stuck, instance: s, where: "a:1"}
            exp_annotations: {summary: "a:1: a counter is stuck; reset it"}
          - exp_labels: {severity: warning, kind: stuck, instance: c, where: b}
            exp_annotations: {summary: "b: a counter is stuck; reset it"}
      - eval_time: 8m
        alertname: IbPacketsDropped
        exp_alerts:
          - exp_labels: {severity: critical, kind: drops, instance: s, where: "a:1"}
            exp_annotations: {summary: "a:1: packets are discarded"}
          - exp_labels: {severity: warning, kind: drops, instance: c, where: b}
            exp_annotations: {summary: "b: packets are discarded"}
      - eval_time: 8m
        alertname: IbNodeUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, kind: unreachable, instance: s, where: "a:1"}
            exp_annotations: {summary: "a:1: a node does not answer"}
          - exp_labels: {severity: critical, kind: unreachable, instance: c, where: b}
            exp_annotations: {summary: "b: a node does not answer"}
      - eval_time: 8m
        alertname: IbAdapterMissing
        exp_alerts:
          - exp_labels: {severity: warning, kind: missing, instance: s, where: "a:1"}
            exp_annotations: {summary: "a:1: an adapter or a port is missing"}
          - exp_labels: {severity: critical, kind: missing, instance: c, where: b}
            exp_annotations: {summary: "b: an adapter or a port is missing"}

  - name: no alert for a short outage, congestion, relay errors, or what is acknowledged or only information
    interval: 1m
    input_series:
      - {series: 'ibcProblemSeverity{ibcProblemKind="down", instance="s", where="a:1"}', values: _x9 3}
      - {series: 'ibcProblemSeverity{ibcProblemKind="errors", instance="s", where="a:2"}', values: 3x20}
      - {series: 'ibcProblemAcknowledge{ibcProblemKind="errors", instance="s", where="a:2"}', values: 1x20}
      - {series: 'ibcProblemSeverity{ibcProblemKind="drops", instance="s", where="a:3"}', values: 1x20}
      - {series: 'ibcProblemSeverity{ibcProblemKind="congested", instance="s", where="a:3"}', values: 1x20}
      - {series: 'ibcTotalRcvSwitchRelayErrors{instance="s", node="a", port="4"}', values: 0+1000x20}
      - {series: 'collectd_ibcounters_count{port="problems_congested", instance="c", node="b"}', values: 5x20}
      - {series: 'collectd_ibcounters_count{port="problems_down", instance="c", node="b"}', values: 0x20}
    promql_expr_test:
      - {eval_time: 10m, expr: 'ALERTS{alertstate="firing"}'}
      - eval_time: 10m
        expr: sum by (severity) (ib:problems)
        exp_samples:
          - {labels: '{severity="critical"}', value: 1}
          - {labels: '{severity="info"}', value: 7}

  - name: ports that can't be read, unless a problem accounts for them
    interval: 1m
    input_series:
      - {series: 'ibcUnreachablePorts{instance="s"}', values: 36x10}
      - {series: 'collectd_ibcounters_count{port="unreachable_ports", instance="c"}', values: 2x10}
      - {series: 'ibcUnreachablePorts{instance="t"}', values: 0x6 5 0x4}
      - {series: 'ibcUnreachablePorts{instance="u"}', values: 36x10}
      - {series: 'ibcProblemSeverity{ibcProblemKind="unreachable", instance="u", where="a"}', values: 3x10}
    alert_rule_test:
      - eval_time: 8m
        alertname: IbPortsUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, instance: s}
            exp_annotations: {summary: s cannot read 36 ports}
          - exp_labels: {severity: warning, instance: c}
            exp_annotations: {summary: c cannot read 2 ports}

  - name: switches that can't be scraped, unless a problem or a silent collector accounts for them
    interval: 1m
    input_series:
      - {series: 'up{job="ibcounters-switches", instance="s", switch="a"}', values: 0x20}
      - {series: 'up{job="ibcounters-switches", instance="s", switch="b"}', values: 0x20}
      - {series: 'up{job="ibcounters-switches", instance="s", switch="c"}', values: 1x20}
      - {series: 'ibcPortCount{instance="s"}', values: 24x20}
      - {series: 'up{job="ibcounters-switches", instance="t", switch="a"}', values: 0x20}
      - {series: 'up{job="ibcounters-switches", instance="u", switch="a"}', values: 0x20}
      - {series: 'ibcPortCount{instance="u"}', values: 24x20}
      - {series: 'ibcProblemSeverity{ibcProblemKind="unreachable", instance="u", where="a"}', values: 3x20}
    alert_rule_test:
      - eval_time: 18m
        alertname: IbSwitchesNotScraped
        exp_alerts:
          - exp_labels: {severity: warning, instance: s}
            exp_annotations: {summary: s has 2 switches that cannot be scraped}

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
