# These need recording-rules.yml.
groups:
  - name: ibcounters-alerts
    rules:
      # A port that was never active is spare, not broken.
      - alert: IbLinkDown
        expr: ib:port_state < 4 and max_over_time(ib:port_state[1d]) >= 4
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.node }} {{ $labels.port }} is no longer active"}

      # Three times in an hour. Each step of the subquery stands for 60 seconds.
      - alert: IbLinkFlapping
        expr: sum_over_time(ib:errors:rate5m{counter="LinkDowned"}[1h:1m]) * 60 > 2.5
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.node }} {{ $labels.port }} keeps going down"}

      - alert: IbLinkDegraded
        expr: ib:port_rate:bits_per_second < max_over_time(ib:port_rate:bits_per_second[1d])
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.node }} {{ $labels.port }} runs below its former rate"}

      # One burst stays in the rate for 5 minutes, so this fires only on errors that go on.
      - alert: IbErrorRateHigh
        expr: ib:errors:rate5m * 3600 > 120
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.node }} {{ $labels.port }} has many {{ $labels.counter }}"}

      - alert: IbCounterSaturated
        expr: ib:port_saturated > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.node }} {{ $labels.port }} has a stuck counter; reset it"}

      - alert: IbPortsUnreachable
        expr: ib:unreachable_ports > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot read {{ $value }} ports"}

      - alert: IbCollectorSilent
        expr: max_over_time(ib:ports[1d]) > 0 unless ib:ports > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} reports no ports any more"}
