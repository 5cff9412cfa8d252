# WARNING: This file was auto-generated using snmp_exporter generator, manual changes will be lost.
ibcounters:
  walk:
  - 1.3.6.1.4.1.8072.9999.9999.199.1.1
  - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.12
  - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.14
  - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.20
  - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.22
  - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.24
  - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
  - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
  - 1.3.6.1.4.1.8072.9999.9999.199.1.3
  - 1.3.6.1.4.1.8072.9999.9999.199.1.5.1.3
  - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.101
  - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.102
  - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.103
  - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.104
  - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.105
  - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.106
  - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.107
  - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.108
  - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.109
  - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.2
  - 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.3
  - 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.4
  - 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.5
  - 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.4
  - 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.5
  - 1.3.6.1.4.1.8072.9999.9999.199.2.6.1.1
  metrics:
  - name: ibcPortCount
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.1
    type: gauge
    help: The number of rows in ibcPortTable. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.1
  - name: ibcUnreachablePorts
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.2
    type: gauge
    help: The ports that did not answer in the last sweep - 1.3.6.1.4.1.8072.9999.9999.199.1.1.2
  - name: ibcSweeps
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.3
    type: counter
    help: Finished sweeps - 1.3.6.1.4.1.8072.9999.9999.199.1.1.3
  - name: ibcSweepDuration
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.4
    type: gauge
    help: How long the last sweep took, from its first request until its values were
      served. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.4
  - name: ibcDiscoveries
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.5
    type: counter
    help: Finished discoveries of the fabric's nodes and links - 1.3.6.1.4.1.8072.9999.9999.199.1.1.5
  - name: ibcDiscoveryDuration
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.6
    type: gauge
    help: How long the last discovery took, or 0 if none has finished. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.6
  - name: ibcMadsSent
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.7
    type: counter
    help: Management datagrams (MADs) sent for reads, discovery and resets, repeats
      included. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.7
  - name: ibcMadsTimedOut
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.8
    type: counter
    help: MADs that got no reply in time. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.8
  - name: ibcMadsRefused
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.9
    type: counter
    help: Replies with an error status, 'busy' included. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.9
  - name: ibcMadsMalformed
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.10
    type: counter
    help: Replies dropped because they were too short or did not fit the request that
      they named. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.10
  - name: ibcMadsStray
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.11
    type: counter
    help: Replies dropped because they came late or twice. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.11
  - name: ibcDiscovering
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.12
    type: gauge
    help: True until the first discovery ends, so while the fabric's ports are still
      to come - 1.3.6.1.4.1.8072.9999.9999.199.1.1.12
    enum_values:
      1: "true"
      2: "false"
  - name: ibcStartTime
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.13
    type: gauge
    help: When the agent started, and so when the counters under ibcScalars began
      at 0 - 1.3.6.1.4.1.8072.9999.9999.199.1.1.13
  - name: ibcVersion
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.14
    type: DisplayString
    help: The version of ibcounters, such as 1.0.0. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.14
  - name: ibcProblemCount
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.15
    type: gauge
    help: The rows of ibcProblemTable that are not acknowledged - 1.3.6.1.4.1.8072.9999.9999.199.1.1.15
  - name: ibcUnjudged
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.16
    type: DisplayString
    help: What could not be judged, such as a port whose counters are not readable
      - 1.3.6.1.4.1.8072.9999.9999.199.1.1.16
  - name: ibcPortState
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.12
    type: gauge
    help: The link's logical state - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.12
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
    enum_values:
      1: down
      2: init
      3: armed
      4: active
      5: activeDefer
  - name: ibcPortRate
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.14
    type: gauge
    help: The link's nominal rate over all its lanes, as ibstat shows it. - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.14
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcPortReachable
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.20
    type: gauge
    help: True if the port answered in the last sweep. - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.20
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
    enum_values:
      1: "true"
      2: "false"
  - name: ibcPortSaturated
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.22
    type: OctetString
    help: The counters that are stuck at their maximum in the hardware - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.22
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
    enum_values:
      0: symbolErrors
      1: linkRecoveries
      2: linkDowned
      3: rcvErrors
      4: rcvRemotePhysErrors
      5: rcvSwitchRelayErrors
      6: xmitDiscards
      7: xmitConstraintErrors
      8: rcvConstraintErrors
      9: linkIntegrityErrors
      10: bufferOverruns
      11: vl15Dropped
      12: xmitOctets
      13: rcvOctets
      14: xmitPackets
      15: rcvPackets
      16: xmitWait
      17: qp1Dropped
      18: unicastXmitPackets
      19: unicastRcvPackets
      20: multicastXmitPackets
      21: multicastRcvPackets
  - name: ibcPortOutsideResets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.24
    type: counter
    help: Times that something other than ibcounters cleared counters of this port.
      - 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.24
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalSymbolErrors
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.1
    type: counter
    help: Minor errors found on the link's physical lanes - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.1
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalLinkRecoveries
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.2
    type: counter
    help: Times that the link retrained after errors and stayed up - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.2
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalLinkDowned
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.3
    type: counter
    help: Times that the link could not recover and went down - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.3
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalRcvErrors
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.4
    type: counter
    help: Packets that arrived damaged or malformed - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.4
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalRcvRemotePhysErrors
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.5
    type: counter
    help: Packets that arrived marked as bad by an earlier hop - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.5
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalRcvSwitchRelayErrors
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.6
    type: counter
    help: Packets that a switch received and dropped because it could not forward
      them - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.6
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalXmitDiscards
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.7
    type: counter
    help: Outbound packets dropped because the port was down or congested - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.7
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalXmitConstraintErrors
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.8
    type: counter
    help: Outbound packets stopped by a partition or raw-packet filter - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.8
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalRcvConstraintErrors
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.9
    type: counter
    help: Inbound packets stopped by a partition or raw-packet filter - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.9
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalLinkIntegrityErrors
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.10
    type: counter
    help: Times that physical errors passed the port's threshold - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.10
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalBufferOverruns
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.11
    type: counter
    help: Times that the receive buffer overran in too many flow-control periods in
      a row - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.11
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalVl15Dropped
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.12
    type: counter
    help: Subnet management packets dropped for lack of buffers - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.12
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalXmitOctets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.13
    type: counter
    help: Data sent, in octets rather than the hardware's four-octet words - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.13
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalRcvOctets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.14
    type: counter
    help: Data received, in octets rather than the hardware's four-octet words - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.14
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalXmitPackets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.15
    type: counter
    help: Packets sent - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.15
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalRcvPackets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.16
    type: counter
    help: Packets received - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.16
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalXmitWait
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.17
    type: counter
    help: Ticks of the device's clock in which the port had data to send but sent
      none, a sign of congestion - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.17
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalQp1Dropped
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.18
    type: counter
    help: General management packets dropped for lack of buffers - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.18
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalUnicastXmitPackets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.19
    type: counter
    help: Unicast packets sent - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.19
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalUnicastRcvPackets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.20
    type: counter
    help: Unicast packets received - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.20
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalMulticastXmitPackets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.21
    type: counter
    help: Multicast packets sent - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.21
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcTotalMulticastRcvPackets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.22
    type: counter
    help: Multicast packets received - 1.3.6.1.4.1.8072.9999.9999.199.1.3.1.22
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcDriverTotal
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.5.1.3
    type: counter
    help: A counter's running total, carried across wraps and clears - 1.3.6.1.4.1.8072.9999.9999.199.1.5.1.3
    indexes:
    - labelname: ibcPortNodeKey
      type: DisplayString
    - labelname: ibcPortNumber
      type: gauge
    - labelname: ibcDriverName
      type: DisplayString
    lookups:
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.3
      type: DisplayString
    - labels:
      - ibcPortNodeKey
      - ibcPortNumber
      labelname: ibcPortNodeName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.2.1.4
      type: DisplayString
  - name: ibcIpoibTotalRxPackets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.101
    type: counter
    help: Packets received - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.101
    indexes:
    - labelname: ibcIpoibIfIndex
      type: gauge
    lookups:
    - labels:
      - ibcIpoibIfIndex
      labelname: ibcIpoibName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.2
      type: DisplayString
  - name: ibcIpoibTotalTxPackets
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.102
    type: counter
    help: Packets sent - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.102
    indexes:
    - labelname: ibcIpoibIfIndex
      type: gauge
    lookups:
    - labels:
      - ibcIpoibIfIndex
      labelname: ibcIpoibName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.2
      type: DisplayString
  - name: ibcIpoibTotalRxBytes
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.103
    type: counter
    help: Data received - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.103
    indexes:
    - labelname: ibcIpoibIfIndex
      type: gauge
    lookups:
    - labels:
      - ibcIpoibIfIndex
      labelname: ibcIpoibName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.2
      type: DisplayString
  - name: ibcIpoibTotalTxBytes
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.104
    type: counter
    help: Data sent - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.104
    indexes:
    - labelname: ibcIpoibIfIndex
      type: gauge
    lookups:
    - labels:
      - ibcIpoibIfIndex
      labelname: ibcIpoibName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.2
      type: DisplayString
  - name: ibcIpoibTotalRxErrors
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.105
    type: counter
    help: Packets received with errors - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.105
    indexes:
    - labelname: ibcIpoibIfIndex
      type: gauge
    lookups:
    - labels:
      - ibcIpoibIfIndex
      labelname: ibcIpoibName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.2
      type: DisplayString
  - name: ibcIpoibTotalTxErrors
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.106
    type: counter
    help: Packets that could not be sent because of errors - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.106
    indexes:
    - labelname: ibcIpoibIfIndex
      type: gauge
    lookups:
    - labels:
      - ibcIpoibIfIndex
      labelname: ibcIpoibName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.2
      type: DisplayString
  - name: ibcIpoibTotalRxDropped
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.107
    type: counter
    help: Inbound packets dropped - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.107
    indexes:
    - labelname: ibcIpoibIfIndex
      type: gauge
    lookups:
    - labels:
      - ibcIpoibIfIndex
      labelname: ibcIpoibName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.2
      type: DisplayString
  - name: ibcIpoibTotalTxDropped
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.108
    type: counter
    help: Outbound packets dropped - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.108
    indexes:
    - labelname: ibcIpoibIfIndex
      type: gauge
    lookups:
    - labels:
      - ibcIpoibIfIndex
      labelname: ibcIpoibName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.2
      type: DisplayString
  - name: ibcIpoibTotalMulticast
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.109
    type: counter
    help: Multicast packets received - 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.109
    indexes:
    - labelname: ibcIpoibIfIndex
      type: gauge
    lookups:
    - labels:
      - ibcIpoibIfIndex
      labelname: ibcIpoibName
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.6.1.2
      type: DisplayString
  - name: ibcResetLogDate
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.3
    type: DateAndTime
    help: The same moment in UTC, which keeps its meaning across restarts. - 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.3
    indexes:
    - labelname: ibcResetLogIndex
      type: gauge
    lookups:
    - labels:
      - ibcResetLogIndex
      labelname: ibcResetLogNodeKey
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.4
      type: DisplayString
    - labels:
      - ibcResetLogIndex
      labelname: ibcResetLogPort
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.5
      type: gauge
  - name: ibcProblemSeverity
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.4
    type: gauge
    help: The worst that the problem has been since it began. - 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.4
    indexes:
    - labelname: ibcProblemNodeKey
      type: DisplayString
    - labelname: ibcProblemPort
      type: gauge
    - labelname: ibcProblemKind
      type: EnumAsInfo
      enum_values:
        1: down
        2: flapping
        3: errors
        4: degraded
        5: stuck
        6: drops
        7: congested
        8: unreachable
        9: missing
    lookups:
    - labels:
      - ibcProblemNodeKey
      - ibcProblemPort
      - ibcProblemKind
      labelname: ibcProblemText
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.5
      type: DisplayString
    enum_values:
      1: info
      2: warning
      3: critical
  - name: ibcProblemAcknowledge
    oid: 1.3.6.1.4.1.8072.9999.9999.199.2.6.1.1
    type: gauge
    help: Write true(1) to leave the problem out of the counts until it ends or gets
      worse; its row stays, and this reads as true - 1.3.6.1.4.1.8072.9999.9999.199.2.6.1.1
    indexes:
    - labelname: ibcProblemNodeKey
      type: DisplayString
    - labelname: ibcProblemPort
      type: gauge
    - labelname: ibcProblemKind
      type: EnumAsInfo
      enum_values:
        1: down
        2: flapping
        3: errors
        4: degraded
        5: stuck
        6: drops
        7: congested
        8: unreachable
        9: missing
    lookups:
    - labels:
      - ibcProblemNodeKey
      - ibcProblemPort
      - ibcProblemKind
      labelname: ibcProblemText
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.5
      type: DisplayString
    enum_values:
      1: "true"
      2: "false"
  version: 2
  max_repetitions: 50
  auth:
    community: public
ibcounters_summary:
  walk:
  - 1.3.6.1.4.1.8072.9999.9999.199.1.1
  - 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.3
  - 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.4
  - 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.5
  - 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.4
  - 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.5
  - 1.3.6.1.4.1.8072.9999.9999.199.2.6.1.1
  metrics:
  - name: ibcPortCount
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.1
    type: gauge
    help: The number of rows in ibcPortTable. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.1
  - name: ibcUnreachablePorts
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.2
    type: gauge
    help: The ports that did not answer in the last sweep - 1.3.6.1.4.1.8072.9999.9999.199.1.1.2
  - name: ibcSweeps
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.3
    type: counter
    help: Finished sweeps - 1.3.6.1.4.1.8072.9999.9999.199.1.1.3
  - name: ibcSweepDuration
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.4
    type: gauge
    help: How long the last sweep took, from its first request until its values were
      served. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.4
  - name: ibcDiscoveries
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.5
    type: counter
    help: Finished discoveries of the fabric's nodes and links - 1.3.6.1.4.1.8072.9999.9999.199.1.1.5
  - name: ibcDiscoveryDuration
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.6
    type: gauge
    help: How long the last discovery took, or 0 if none has finished. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.6
  - name: ibcMadsSent
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.7
    type: counter
    help: Management datagrams (MADs) sent for reads, discovery and resets, repeats
      included. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.7
  - name: ibcMadsTimedOut
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.8
    type: counter
    help: MADs that got no reply in time. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.8
  - name: ibcMadsRefused
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.9
    type: counter
    help: Replies with an error status, 'busy' included. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.9
  - name: ibcMadsMalformed
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.10
    type: counter
    help: Replies dropped because they were too short or did not fit the request that
      they named. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.10
  - name: ibcMadsStray
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.11
    type: counter
    help: Replies dropped because they came late or twice. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.11
  - name: ibcDiscovering
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.12
    type: gauge
    help: True until the first discovery ends, so while the fabric's ports are still
      to come - 1.3.6.1.4.1.8072.9999.9999.199.1.1.12
    enum_values:
      1: "true"
      2: "false"
  - name: ibcStartTime
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.13
    type: gauge
    help: When the agent started, and so when the counters under ibcScalars began
      at 0 - 1.3.6.1.4.1.8072.9999.9999.199.1.1.13
  - name: ibcVersion
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.14
    type: DisplayString
    help: The version of ibcounters, such as 1.0.0. - 1.3.6.1.4.1.8072.9999.9999.199.1.1.14
  - name: ibcProblemCount
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.15
    type: gauge
    help: The rows of ibcProblemTable that are not acknowledged - 1.3.6.1.4.1.8072.9999.9999.199.1.1.15
  - name: ibcUnjudged
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.1.16
    type: DisplayString
    help: What could not be judged, such as a port whose counters are not readable
      - 1.3.6.1.4.1.8072.9999.9999.199.1.1.16
  - name: ibcResetLogDate
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.3
    type: DateAndTime
    help: The same moment in UTC, which keeps its meaning across restarts. - 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.3
    indexes:
    - labelname: ibcResetLogIndex
      type: gauge
    lookups:
    - labels:
      - ibcResetLogIndex
      labelname: ibcResetLogNodeKey
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.4
      type: DisplayString
    - labels:
      - ibcResetLogIndex
      labelname: ibcResetLogPort
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.7.1.5
      type: gauge
  - name: ibcProblemSeverity
    oid: 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.4
    type: gauge
    help: The worst that the problem has been since it began. - 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.4
    indexes:
    - labelname: ibcProblemNodeKey
      type: DisplayString
    - labelname: ibcProblemPort
      type: gauge
    - labelname: ibcProblemKind
      type: EnumAsInfo
      enum_values:
        1: down
        2: flapping
        3: errors
        4: degraded
        5: stuck
        6: drops
        7: congested
        8: unreachable
        9: missing
    lookups:
    - labels:
      - ibcProblemNodeKey
      - ibcProblemPort
      - ibcProblemKind
      labelname: ibcProblemText
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.5
      type: DisplayString
    enum_values:
      1: info
      2: warning
      3: critical
  - name: ibcProblemAcknowledge
    oid: 1.3.6.1.4.1.8072.9999.9999.199.2.6.1.1
    type: gauge
    help: Write true(1) to leave the problem out of the counts until it ends or gets
      worse; its row stays, and this reads as true - 1.3.6.1.4.1.8072.9999.9999.199.2.6.1.1
    indexes:
    - labelname: ibcProblemNodeKey
      type: DisplayString
    - labelname: ibcProblemPort
      type: gauge
    - labelname: ibcProblemKind
      type: EnumAsInfo
      enum_values:
        1: down
        2: flapping
        3: errors
        4: degraded
        5: stuck
        6: drops
        7: congested
        8: unreachable
        9: missing
    lookups:
    - labels:
      - ibcProblemNodeKey
      - ibcProblemPort
      - ibcProblemKind
      labelname: ibcProblemText
      oid: 1.3.6.1.4.1.8072.9999.9999.199.1.9.1.5
      type: DisplayString
    enum_values:
      1: "true"
      2: "false"
  version: 2
  max_repetitions: 50
  auth:
    community: public
