# One set of series, whichever jobs are scraped. The alerts and the dashboard are built on these.
groups:
  - name: ibcounters-series
    rules:
      - record: ib:octets:rate5m
        labels: {direction: rx}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalRcvOctets[5m])
            or rate(collectd_ibcounters_ib_octets_rx_total[5m]))
      - record: ib:octets:rate5m
        labels: {direction: tx}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalXmitOctets[5m])
            or rate(collectd_ibcounters_ib_octets_tx_total[5m]))
      - record: ib:xmit_wait:rate5m
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalXmitWait[5m])
            or rate(collectd_ibcounters_ib_xmit_wait_total[5m]))

      - record: ib:errors:rate5m
        labels: {counter: SymbolErrors}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalSymbolErrors[5m])
            or rate(collectd_ibcounters_ib_errors_total{type="symbol_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: LinkRecoveries}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalLinkRecoveries[5m])
            or rate(collectd_ibcounters_ib_link_error_recovery_total{type="recovered"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: LinkDowned}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalLinkDowned[5m])
            or rate(collectd_ibcounters_ib_link_error_recovery_total{type="downed"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: RcvErrors}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalRcvErrors[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: RcvRemotePhysErrors}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalRcvRemotePhysErrors[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="remote_physical_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: RcvSwitchRelayErrors}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalRcvSwitchRelayErrors[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="switch_relay_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: XmitDiscards}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalXmitDiscards[5m])
            or rate(collectd_ibcounters_ib_packets_tx_total{type="discards"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: XmitConstraintErrors}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalXmitConstraintErrors[5m])
            or rate(collectd_ibcounters_ib_packets_tx_total{type="constraint_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: RcvConstraintErrors}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalRcvConstraintErrors[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="constraint_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: LinkIntegrityErrors}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalLinkIntegrityErrors[5m])
            or rate(collectd_ibcounters_ib_errors_total{type="local_link_integrity_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: BufferOverruns}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalBufferOverruns[5m])
            or rate(collectd_ibcounters_ib_errors_total{type="excessive_buffer_overrun_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: Vl15Dropped}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalVl15Dropped[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="vl15_dropped"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: Qp1Dropped}
        expr: |
          max by (instance, node, port, guid) (rate(ibcTotalQp1Dropped[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="qp1_dropped"}[5m]))

      - record: ib:port_state
        expr: |
          max by (instance, node, port, guid) (ibcPortState
            or collectd_ibcounters_ib_state)
      # A link that is down reports a made-up rate, which may be above its real one.
      - record: ib:port_rate:bits_per_second
        expr: |
          max by (instance, node, port, guid) (ibcPortRate * 1e6
            or collectd_ibcounters_ib_rate * 1e9)
            and ib:port_state >= 4
      - record: ib:port_saturated
        expr: |
          max by (instance, node, port, guid) (ibcPortSaturated{ibcPortSaturated!~"(0x0*)?"}
            or ibcPortSaturated * 0
            or collectd_ibcounters_count{type="saturated"} > bool 0)
      - record: ib:outside_resets:increase5m
        expr: |
          max by (instance, node, port, guid) (increase(ibcPortOutsideResets[5m])
            or increase(collectd_ibcounters_derive_total{type="outside_resets"}[5m]))

      # collectd's health values have no plugin instance, so their name lands in the port label.
      - record: ib:ports
        expr: |
          max by (instance) (ibcPortCount
            or collectd_ibcounters_count{port="ports"})
      - record: ib:unreachable_ports
        expr: |
          max by (instance) (ibcUnreachablePorts
            or collectd_ibcounters_count{port="unreachable_ports"})
      - record: ib:sweep_duration:seconds
        expr: |
          max by (instance) (ibcSweepDuration / 1e6
            or collectd_ibcounters_duration_seconds{port="sweep"})

      # Over SNMP each problem is a series of its own. collectd gives a count for each kind, and no
      # severity, so there the kind decides.
      - record: ib:problem_severity
        expr: |
          max by (instance, where, kind) (label_replace(
            ibcProblemSeverity unless ignoring (where) ibcProblemAcknowledge == 1,
            "kind", "$1", "ibcProblemKind", "(.*)"))
      - record: ib:problems_of_kind
        expr: |
          max by (instance, where, kind) (label_replace(label_replace(
            collectd_ibcounters_count{port=~"problems_.+"},
            "kind", "$1", "port", "problems_(.*)"), "where", "$1", "node", "(.*)"))
      - record: ib:problems
        labels: {severity: critical}
        expr: |
          (ib:problem_severity == 3) / 3
            or ib:problems_of_kind{kind=~"down|unreachable|missing"} > 0
      - record: ib:problems
        labels: {severity: warning}
        expr: |
          (ib:problem_severity == 2) / 2
            or ib:problems_of_kind{kind!~"down|unreachable|missing|congested"} > 0
      - record: ib:problems
        labels: {severity: info}
        expr: |
          ib:problem_severity == 1
            or ib:problems_of_kind{kind="congested"} > 0

      # The log of resets, which only SNMP has, knows a node by its key. Its name is looked up.
      - record: ib:last_reset_by_key:seconds
        expr: |
          max by (instance, guid, port) (label_replace(label_replace(ibcResetLogDate,
            "guid", "$1", "ibcResetLogNodeKey", "(.*)"), "port", "$1", "ibcResetLogPort", "(.*)"))
      - record: ib:last_reset:seconds
        expr: |
          ib:last_reset_by_key:seconds * on (instance, guid) group_left (node)
              topk by (instance, guid) (1, group by (instance, guid, node) (ib:port_state{guid!=""}))
            or on (instance, guid)
              label_replace(ib:last_reset_by_key:seconds, "node", "$1", "guid", "(.*)")
