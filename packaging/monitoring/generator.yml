# Input for the generator of prometheus-snmp-exporter 0.21. snmp.yml is its output.
modules:
  # One host through snmpd, or one switch through ibcounters-proxy.
  ibcounters:
    version: 2
    auth:
      community: public
    max_repetitions: 50
    walk:
      - ibcScalars
      - ibcPortState
      - ibcPortRate
      - ibcPortReachable
      - ibcPortSaturated
      - ibcPortOutsideResets
      - ibcTotalTable
      - ibcDriverTotal
      - ibcIpoibTotalRxPackets
      - ibcIpoibTotalTxPackets
      - ibcIpoibTotalRxBytes
      - ibcIpoibTotalTxBytes
      - ibcIpoibTotalRxErrors
      - ibcIpoibTotalTxErrors
      - ibcIpoibTotalRxDropped
      - ibcIpoibTotalTxDropped
      - ibcIpoibTotalMulticast
      - ibcResetLogDate
      - ibcProblemSeverity
      - ibcProblemAcknowledge
    lookups:
      - {source_indexes: [ibcPortNodeKey, ibcPortNumber], lookup: ibcPortName}
      - {source_indexes: [ibcPortNodeKey, ibcPortNumber], lookup: ibcPortNodeName}
      - {source_indexes: [ibcIpoibIfIndex], lookup: ibcIpoibName}
      - &reset_node {source_indexes: [ibcResetLogIndex], lookup: ibcResetLogNodeKey}
      - &reset_port {source_indexes: [ibcResetLogIndex], lookup: ibcResetLogPort}
      - &problem_text
        source_indexes: [ibcProblemNodeKey, ibcProblemPort, ibcProblemKind]
        lookup: ibcProblemText
    overrides:
      # As BITS it would be 22 series a port. This is one, whose label is 0x000000 if all is well.
      ibcPortSaturated: {type: OctetString}
      ibcProblemKind: &by_name {type: EnumAsInfo}

  # A whole fabric without its ports, which would outlast a scrape.
  ibcounters_summary:
    version: 2
    auth:
      community: public
    max_repetitions: 50
    walk: [ibcScalars, ibcResetLogDate, ibcProblemSeverity, ibcProblemAcknowledge]
    lookups: [*reset_node, *reset_port, *problem_text]
    overrides:
      ibcProblemKind: *by_name
