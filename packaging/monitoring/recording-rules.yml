# One set of series, whichever front end is scraped. The alerts and the dashboard use only these.
groups:
  - name: ibcounters-series
    rules:
      - record: ib:octets:rate5m
        labels: {direction: rx}
        expr: |
          max by (instance, node, port) (rate(ibcTotalRcvOctets[5m])
            or rate(collectd_ibcounters_ib_octets_rx_total[5m]))
      - record: ib:octets:rate5m
        labels: {direction: tx}
        expr: |
          max by (instance, node, port) (rate(ibcTotalXmitOctets[5m])
            or rate(collectd_ibcounters_ib_octets_tx_total[5m]))
      - record: ib:xmit_wait:rate5m
        expr: |
          max by (instance, node, port) (rate(ibcTotalXmitWait[5m])
            or rate(collectd_ibcounters_ib_xmit_wait_total[5m]))

      - record: ib:errors:rate5m
        labels: {counter: SymbolErrors}
        expr: |
          max by (instance, node, port) (rate(ibcTotalSymbolErrors[5m])
            or rate(collectd_ibcounters_ib_errors_total{type="symbol_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: LinkRecoveries}
        expr: |
          max by (instance, node, port) (rate(ibcTotalLinkRecoveries[5m])
            or rate(collectd_ibcounters_ib_link_error_recovery_total{type="recovered"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: LinkDowned}
        expr: |
          max by (instance, node, port) (rate(ibcTotalLinkDowned[5m])
            or rate(collectd_ibcounters_ib_link_error_recovery_total{type="downed"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: RcvErrors}
        expr: |
          max by (instance, node, port) (rate(ibcTotalRcvErrors[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: RcvRemotePhysErrors}
        expr: |
          max by (instance, node, port) (rate(ibcTotalRcvRemotePhysErrors[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="remote_physical_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: RcvSwitchRelayErrors}
        expr: |
          max by (instance, node, port) (rate(ibcTotalRcvSwitchRelayErrors[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="switch_relay_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: XmitDiscards}
        expr: |
          max by (instance, node, port) (rate(ibcTotalXmitDiscards[5m])
            or rate(collectd_ibcounters_ib_packets_tx_total{type="discards"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: XmitConstraintErrors}
        expr: |
          max by (instance, node, port) (rate(ibcTotalXmitConstraintErrors[5m])
            or rate(collectd_ibcounters_ib_packets_tx_total{type="constraint_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: RcvConstraintErrors}
        expr: |
          max by (instance, node, port) (rate(ibcTotalRcvConstraintErrors[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="constraint_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: LinkIntegrityErrors}
        expr: |
          max by (instance, node, port) (rate(ibcTotalLinkIntegrityErrors[5m])
            or rate(collectd_ibcounters_ib_errors_total{type="local_link_integrity_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: BufferOverruns}
        expr: |
          max by (instance, node, port) (rate(ibcTotalBufferOverruns[5m])
            or rate(collectd_ibcounters_ib_errors_total{type="excessive_buffer_overrun_errors"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: Vl15Dropped}
        expr: |
          max by (instance, node, port) (rate(ibcTotalVl15Dropped[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="vl15_dropped"}[5m]))
      - record: ib:errors:rate5m
        labels: {counter: Qp1Dropped}
        expr: |
          max by (instance, node, port) (rate(ibcTotalQp1Dropped[5m])
            or rate(collectd_ibcounters_ib_packets_rx_total{type="qp1_dropped"}[5m]))

      - record: ib:port_state
        expr: |
          max by (instance, node, port) (ibcPortState
            or collectd_ibcounters_ib_state)
      # A link that is down reports a made-up rate, which may be above its real one.
      - record: ib:port_rate:bits_per_second
        expr: |
          max by (instance, node, port) (ibcPortRate * 1e6
            or collectd_ibcounters_ib_rate * 1e9)
            and ib:port_state >= 4
      - record: ib:port_saturated
        expr: |
          max by (instance, node, port) (ibcPortSaturated{ibcPortSaturated!~"(0x0*)?"}
            or ibcPortSaturated * 0
            or collectd_ibcounters_count{type="saturated"} > bool 0)
      - record: ib:outside_resets:increase5m
        expr: |
          max by (instance, node, port) (increase(ibcPortOutsideResets[5m])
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
