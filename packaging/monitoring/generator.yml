# Input for the generator of prometheus-snmp-exporter 0.21. snmp.yml is its output.
modules:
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
    lookups:
      - {source_indexes: [ibcPortNodeKey, ibcPortNumber], lookup: ibcPortName}
      - {source_indexes: [ibcPortNodeKey, ibcPortNumber], lookup: ibcPortNodeName}
      - {source_indexes: [ibcIpoibIfIndex], lookup: ibcIpoibName}
      - {source_indexes: [ibcResetLogIndex], lookup: ibcResetLogNodeKey}
      - {source_indexes: [ibcResetLogIndex], lookup: ibcResetLogPort}
    overrides:
      # As BITS it would be 22 series a port. This is one, whose label is 0x000000 if all is well.
      ibcPortSaturated: {type: OctetString}
