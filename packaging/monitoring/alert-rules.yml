# These need recording-rules.yml. ibcounters judges the links itself, so the limits are its options
# and not numbers here. An alert takes its label severity from its problem.
groups:
  - name: ibcounters-alerts
    rules:
      # The wait lets a host reboot.
      - alert: IbLinkDown
        expr: ib:problems{kind="down", severity!="info"}
        for: 2m
        annotations: {summary: "{{ $labels.where }}: a link is down"}

      - alert: IbLinkFlapping
        expr: ib:problems{kind="flapping", severity!="info"}
        annotations: {summary: "{{ $labels.where }}: a link keeps going down"}

      - alert: IbErrorRateHigh
        expr: ib:problems{kind="errors", severity!="info"}
        annotations: {summary: "{{ $labels.where }}: a cable has too many errors"}

      - alert: IbLinkDegraded
        expr: ib:problems{kind="degraded", severity!="info"}
        for: 5m
        annotations: {summary: "{{ $labels.where }}: a link is narrower or slower than it should be"}

      - alert: IbCounterSaturated
        expr: ib:problems{kind="stuck", severity!="info"}
        for: 5m
        annotations: {summary: "{{ $labels.where }}: a counter is stuck; reset it"}

      - alert: IbPacketsDropped
        expr: ib:problems{kind="drops", severity!="info"}
        annotations: {summary: "{{ $labels.where }}: packets are discarded"}

      - alert: IbNodeUnreachable
        expr: ib:problems{kind="unreachable", severity!="info"}
        for: 5m
        annotations: {summary: "{{ $labels.where }}: a node does not answer"}

      - alert: IbAdapterMissing
        expr: ib:problems{kind="missing", severity!="info"}
        for: 2m
        annotations: {summary: "{{ $labels.where }}: an adapter or a port is missing"}

      # The rest say that there may be problems which nobody sees.
      - alert: IbPortsUnreachable
        expr: |
          ib:unreachable_ports > 0
            unless on (instance) ib:problems{kind=~"down|unreachable|missing"}
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot read {{ $value }} ports"}

      - alert: IbSwitchesNotScraped
        expr: |
          count by (instance) (up{job="ibcounters-switches"} == 0) and on (instance) ib:ports > 0
            unless on (instance) ib:problems{kind=~"down|unreachable"}
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has {{ $value }} switches that cannot be scraped"}

      - alert: IbCollectorSilent
        expr: max_over_time(ib:ports[1d]) > 0 unless ib:ports > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} reports no ports any more"}
