# Templates for Zabbix 6.0. Link "ibcounters host" or "ibcounters switch"; both are made of
# "ibcounters ports".
zabbix_export:
  version: "6.0"
  groups:
    - uuid: 018c5848f4294a84955b0a2b1a25f6cb
      name: Templates/InfiniBand
  templates:
    - uuid: 8a51a13a6ca84fa6a6baa3a90c496717
      template: ibcounters ports
      name: ibcounters ports
      description: What the templates for a host and for a switch share. Link one of those.
      groups: &groups [{name: Templates/InfiniBand}]
      macros:
        - macro: "{$IBC.ROOT}"
          value: 1.3.6.1.4.1.8072.9999.9999.199
          description: The root of IBCOUNTERS-MIB.
        - macro: "{$IBC.INTERVAL}"
          value: 1m
          description: How often to read values and to look for problems.
        - macro: "{$IBC.DISCOVERY}"
          value: 1h
          description: How often to look for ports.
        - macro: "{$IBC.SILENCE}"
          value: 5m
          description: How long the device may give no answer.
        - macro: "{$IBC.SKIP_PROBLEMS}"
          value: ^$
          description: Leave out the problems of nodes whose key matches. ^0x is every remote node.
      valuemaps:
        - uuid: 34037917ac8046ceb11d6c5b73e0d1b2
          name: Port state
          mappings:
            - {value: "1", newvalue: down}
            - {value: "2", newvalue: initializing}
            - {value: "3", newvalue: armed}
            - {value: "4", newvalue: active}
            - {value: "5", newvalue: active}
        - uuid: 3c6f1b0e8a5d4f27b9e4d1a07c52f683
          name: Problem severity
          mappings:
            - {value: "0", newvalue: ended}
            - {value: "1", newvalue: info}
            - {value: "2", newvalue: warning}
            - {value: "3", newvalue: critical}
        - uuid: 9d41e7a2c0b34f6a8c15f3e9b6d27a04
          name: Problem acknowledged
          mappings:
            - {value: "0", newvalue: ended}
            - {value: "1", newvalue: "yes"}
            - {value: "2", newvalue: "no"}
      items:
        - uuid: b94636df43f3400098ca4529bf9ba10e
          name: ibcounters answers
          description: Below 0 if snmpd answers and the subagent does not.
          key: ibcounters.answers
          snmp_oid: "{$IBC.PROBE}"
          type: SNMP_AGENT
          delay: "{$IBC.INTERVAL}"
          history: 7d
          value_type: FLOAT
          preprocessing:
            - type: CHECK_NOT_SUPPORTED
              parameters: [""]
              error_handler: CUSTOM_VALUE
              error_handler_params: "-1"
          triggers:
            - uuid: c849633852ad44c3a33eee43e555db4d
              name: No InfiniBand values from {HOST.NAME}
              priority: HIGH
              expression: >-
                nodata(/ibcounters ports/ibcounters.answers,{$IBC.SILENCE})=1
                or max(/ibcounters ports/ibcounters.answers,{$IBC.SILENCE})<0
      discovery_rules:
        - uuid: 9b35d176e2754a659b736ab97337175d
          name: InfiniBand ports
          key: ibcounters.ports
          type: SNMP_AGENT
          delay: "{$IBC.DISCOVERY}"
          # ibcPortName, ibcPortLocal, ibcPortLastPeerName and ibcPortLastPeerPort
          snmp_oid: "discovery[{#NAME},{$IBC.ROOT}.1.2.1.3,{#LOCAL},{$IBC.ROOT}.1.2.1.9,{#PEER},{$IBC.ROOT}.1.2.1.30,{#PEERPORT},{$IBC.ROOT}.1.2.1.29]"
          filter:
            conditions: [{macro: "{#LOCAL}", value: "{$IBC.LOCAL}", formulaid: A}]
          preprocessing:
            - type: JAVASCRIPT
              parameters:
                - |
                  // A switch's spare ports are left out until they get a cable.
                  var ports = JSON.parse(value).filter(function (row) {
                    return row['{#NAME}'] && (row['{#LOCAL}'] == 1 || row['{#PEER}']);
                  });
                  ports.forEach(function (row) {
                    var isLocal = row['{#LOCAL}'] == 1;
                    var peer = row['{#PEER}'] ? ' to ' + row['{#PEER}'] + ':' + row['{#PEERPORT}'] : '';
                    row['{#PORT}'] = isLocal ? row['{#NAME}'] : row['{#NAME}'].split(':').pop();
                    // A node chooses its own description, and Zabbix would expand a macro in it.
                    row['{#LABEL}'] = (isLocal ? '' : 'Port ') + row['{#PORT}'] + peer.replace(/[{}]/g, '_');
                  });
                  return JSON.stringify(ports);
          item_prototypes:
            - &port_item
              uuid: 74650f17730744d988212e942b83819b
              name: "{#LABEL}: Link rate"
              key: "ibcounters.rate[{#PORT}]"
              snmp_oid: "{$IBC.ROOT}.1.2.1.14.{#SNMPINDEX}"
              type: SNMP_AGENT
              delay: "{$IBC.INTERVAL}"
              history: 7d
              tags: [{tag: port, value: "{#PORT}"}]
              units: bps
              preprocessing:
                # A port that is down lacks some values, and a device may lack a counter.
                - &skip_if_absent
                  type: CHECK_NOT_SUPPORTED
                  parameters: [""]
                  error_handler: DISCARD_VALUE
                - {type: MULTIPLIER, parameters: ["1000000"]}
            - <<: *port_item
              uuid: a7fc24790bab4962874e600f51b4977c
              name: "{#LABEL}: State"
              key: "ibcounters.state[{#PORT}]"
              snmp_oid: "{$IBC.ROOT}.1.2.1.12.{#SNMPINDEX}"
              units: ""
              preprocessing: [*skip_if_absent]
              valuemap: {name: Port state}
            - &traffic_item
              <<: *port_item
              uuid: 07d25dfaff094c0893e643106e9bf5cd
              name: "{#LABEL}: Bits received"
              key: "ibcounters.received[{#PORT}]"
              snmp_oid: "{$IBC.ROOT}.1.3.1.14.{#SNMPINDEX}"
              units: bps
              preprocessing:
                - *skip_if_absent
                - {type: CHANGE_PER_SECOND, parameters: [""]}
                - {type: MULTIPLIER, parameters: ["8"]}
            - <<: *traffic_item
              uuid: 638443a23d734071a53a781e4532dc97
              name: "{#LABEL}: Bits sent"
              key: "ibcounters.sent[{#PORT}]"
              snmp_oid: "{$IBC.ROOT}.1.3.1.13.{#SNMPINDEX}"
            - <<: *port_item
              uuid: 26fcd3ebb8ec4975b0cb2f5460194e37
              name: "{#LABEL}: Transmit wait"
              key: "ibcounters.wait[{#PORT}]"
              snmp_oid: "{$IBC.ROOT}.1.3.1.17.{#SNMPINDEX}"
              value_type: FLOAT
              units: ticks/s
              preprocessing: [*skip_if_absent, {type: CHANGE_PER_SECOND, parameters: [""]}]
            - &error_item
              <<: *port_item
              uuid: de53509eeab0415ea1ea4ba241002583
              name: "{#LABEL}: Symbol errors"
              key: "ibcounters.symbol_errors[{#PORT}]"
              snmp_oid: "{$IBC.ROOT}.1.3.1.1.{#SNMPINDEX}"
              value_type: FLOAT
              units: "!/h"
              preprocessing:
                - *skip_if_absent
                - {type: CHANGE_PER_SECOND, parameters: [""]}
                - {type: MULTIPLIER, parameters: ["3600"]}
            - <<: *error_item
              uuid: 60a556717e9e44168979e436ffcf3f8b
              name: "{#LABEL}: Receive errors"
              key: "ibcounters.receive_errors[{#PORT}]"
              snmp_oid: "{$IBC.ROOT}.1.3.1.4.{#SNMPINDEX}"
            - <<: *error_item
              uuid: abfa9e15832f4fdf8ae21664cb709c72
              name: "{#LABEL}: Link recoveries"
              key: "ibcounters.link_recoveries[{#PORT}]"
              snmp_oid: "{$IBC.ROOT}.1.3.1.2.{#SNMPINDEX}"
            - <<: *error_item
              uuid: 1945d632010e4ab8a0bacdd3a2477a11
              name: "{#LABEL}: Link downs"
              key: "ibcounters.link_downs[{#PORT}]"
              snmp_oid: "{$IBC.ROOT}.1.3.1.3.{#SNMPINDEX}"
            - <<: *error_item
              uuid: 55f6fac8340142ff85c33a84d2a4f9a1
              name: "{#LABEL}: Transmit discards"
              key: "ibcounters.discards[{#PORT}]"
              snmp_oid: "{$IBC.ROOT}.1.3.1.7.{#SNMPINDEX}"
          graph_prototypes:
            - uuid: 6556b7a16d9d4321a9c291e1396bac09
              name: "{#LABEL}: Traffic"
              ymin_type_1: FIXED
              graph_items:
                - sortorder: "0"
                  color: "2774A4"
                  item: {host: ibcounters ports, key: "ibcounters.received[{#PORT}]"}
                - sortorder: "1"
                  color: "F63100"
                  item: {host: ibcounters ports, key: "ibcounters.sent[{#PORT}]"}
            - uuid: c78cd9ac9f454d39a86a0008719dc8a2
              name: "{#LABEL}: Errors"
              ymin_type_1: FIXED
              graph_items:
                - sortorder: "0"
                  color: "2774A4"
                  item: {host: ibcounters ports, key: "ibcounters.symbol_errors[{#PORT}]"}
                - sortorder: "1"
                  color: "F63100"
                  item: {host: ibcounters ports, key: "ibcounters.receive_errors[{#PORT}]"}
                - sortorder: "2"
                  color: "1A7C11"
                  item: {host: ibcounters ports, key: "ibcounters.link_recoveries[{#PORT}]"}
                - sortorder: "3"
                  color: "A54F10"
                  item: {host: ibcounters ports, key: "ibcounters.link_downs[{#PORT}]"}
                - sortorder: "4"
                  color: "6C59DC"
                  item: {host: ibcounters ports, key: "ibcounters.discards[{#PORT}]"}
            - uuid: 0454ec5d85d242c1a15bb9a8dd431233
              name: "{#LABEL}: Congestion"
              ymin_type_1: FIXED
              graph_items:
                - sortorder: "0"
                  color: "2774A4"
                  item: {host: ibcounters ports, key: "ibcounters.wait[{#PORT}]"}

        - uuid: 4bbd4668a50946cba4fb51344ffff5a6
          name: InfiniBand problems
          key: ibcounters.problems
          type: SNMP_AGENT
          delay: "{$IBC.INTERVAL}"
          # Zabbix deletes a problem's history with its trigger.
          lifetime: 7d
          snmp_oid: "discovery[{#TEXT},{$IBC.ROOT}.1.9.1.5]"
          filter:
            conditions:
              - macro: "{#KEY}"
                operator: NOT_MATCHES_REGEX
                value: "{$IBC.SKIP_PROBLEMS}"
                formulaid: A
          preprocessing:
            - type: JAVASCRIPT
              parameters:
                - |
                  var kinds = ['down', 'flapping', 'errors', 'degraded', 'stuck', 'drops',
                               'congested', 'unreachable', 'missing'];
                  var problems = JSON.parse(value);
                  problems.forEach(function (row) {
                    // The key's length and its characters, then the port and the kind.
                    var index = row['{#SNMPINDEX}'].split('.');
                    row['{#KEY}'] = String.fromCharCode.apply(null, index.slice(1, -2));
                    row['{#KIND}'] = kinds[index[index.length - 1] - 1] || 'problem';
                    // The evidence after it changes, and would rename the trigger each time.
                    row['{#WHERE}'] = row['{#TEXT}'].split(': ')[0].replace(/[{}]/g, '_');
                  });
                  return JSON.stringify(problems);
          item_prototypes:
            - &problem_item
              uuid: e8336d72df4e4df0967da99535d32dca
              name: "{#WHERE}: {#KIND}: Evidence"
              key: "ibcounters.problem.text[{#SNMPINDEX}]"
              snmp_oid: "{$IBC.ROOT}.1.9.1.5.{#SNMPINDEX}"
              type: SNMP_AGENT
              delay: "{$IBC.INTERVAL}"
              history: 7d
              trends: "0"
              value_type: CHAR
              preprocessing:
                - *skip_if_absent
                # An event's name never changes, so it should not say how long the problem has lasted.
                - {type: REGEX, parameters: ['^(.*?)(, for [0-9.]+ [a-z]+)*$', '\1']}
            - &problem_number
              <<: *problem_item
              uuid: 983738a88d3541c797b9bf6d65822b07
              name: "{#WHERE}: {#KIND}: Severity"
              key: "ibcounters.problem.severity[{#SNMPINDEX}]"
              snmp_oid: "{$IBC.ROOT}.1.9.1.4.{#SNMPINDEX}"
              value_type: UNSIGNED
              valuemap: {name: Problem severity}
              # The row goes when the problem ends.
              preprocessing:
                - type: CHECK_NOT_SUPPORTED
                  parameters: [""]
                  error_handler: CUSTOM_VALUE
                  error_handler_params: "0"
            - <<: *problem_number
              uuid: 97565f985b144406b6f56f2a56c5c493
              name: "{#WHERE}: {#KIND}: Acknowledged"
              key: "ibcounters.problem.acknowledged[{#SNMPINDEX}]"
              snmp_oid: "{$IBC.ROOT}.2.6.1.1.{#SNMPINDEX}"
              valuemap: {name: Problem acknowledged}
          # A trigger's priority is fixed, so a problem has three, of which one fires.
          trigger_prototypes:
            - &problem_trigger
              uuid: 7715466643054396b2c0fa43c32dfb34
              name: "{#WHERE}: {#KIND} (critical)"
              priority: HIGH
              event_name: "{ITEM.VALUE1}"
              recovery_mode: RECOVERY_EXPRESSION
              tags: [{tag: kind, value: "{#KIND}"}]
              expression: >-
                length(last(/ibcounters ports/ibcounters.problem.text[{#SNMPINDEX}]))>0
                and last(/ibcounters ports/ibcounters.problem.severity[{#SNMPINDEX}])=3
                and last(/ibcounters ports/ibcounters.problem.acknowledged[{#SNMPINDEX}])=2
              # A row is also absent while the subagent is away, and that is no recovery.
              recovery_expression: >-
                min(/ibcounters ports/ibcounters.answers,#2)>=0
                and (count(/ibcounters ports/ibcounters.problem.severity[{#SNMPINDEX}],#2,"eq",3)=0
                or last(/ibcounters ports/ibcounters.problem.acknowledged[{#SNMPINDEX}])=1)
            - <<: *problem_trigger
              uuid: 2da9eba4e6d8401794066f5a7423d7da
              name: "{#WHERE}: {#KIND} (warning)"
              priority: WARNING
              expression: >-
                length(last(/ibcounters ports/ibcounters.problem.text[{#SNMPINDEX}]))>0
                and last(/ibcounters ports/ibcounters.problem.severity[{#SNMPINDEX}])=2
                and last(/ibcounters ports/ibcounters.problem.acknowledged[{#SNMPINDEX}])=2
              recovery_expression: >-
                min(/ibcounters ports/ibcounters.answers,#2)>=0
                and (count(/ibcounters ports/ibcounters.problem.severity[{#SNMPINDEX}],#2,"eq",2)=0
                or last(/ibcounters ports/ibcounters.problem.acknowledged[{#SNMPINDEX}])=1)
            - <<: *problem_trigger
              uuid: 47d9388e91ca466dbd72eefc870a4669
              name: "{#WHERE}: {#KIND} (info)"
              priority: INFO
              expression: >-
                length(last(/ibcounters ports/ibcounters.problem.text[{#SNMPINDEX}]))>0
                and last(/ibcounters ports/ibcounters.problem.severity[{#SNMPINDEX}])=1
                and last(/ibcounters ports/ibcounters.problem.acknowledged[{#SNMPINDEX}])=2
              recovery_expression: >-
                min(/ibcounters ports/ibcounters.answers,#2)>=0
                and (count(/ibcounters ports/ibcounters.problem.severity[{#SNMPINDEX}],#2,"eq",1)=0
                or last(/ibcounters ports/ibcounters.problem.acknowledged[{#SNMPINDEX}])=1)

    - uuid: 5ceead4c4b0c4c979890db71d48c2875
      template: ibcounters host
      name: ibcounters host
      description: A host's own InfiniBand ports, and all problems that its subagent knows, through snmpd.
      groups: *groups
      templates: [{name: ibcounters ports}]
      macros:
        - macro: "{$IBC.LOCAL}"
          value: "1"
          description: The value of ibcPortLocal for the ports to read.
        - macro: "{$IBC.PROBE}"
          value: 1.3.6.1.4.1.8072.9999.9999.199.1.1.1.0
          description: ibcPortCount, which is there whenever the subagent is.
      items:
        - uuid: 177a2c0fc84f4ae7824cbe4a22f94e8e
          name: What ibcounters cannot judge
          key: ibcounters.unjudged
          snmp_oid: "{$IBC.ROOT}.1.1.16.0"
          type: SNMP_AGENT
          delay: "{$IBC.INTERVAL}"
          history: 7d
          trends: "0"
          value_type: CHAR
          preprocessing: [*skip_if_absent]
          triggers:
            - uuid: 13226cd3be1649da83c76799c85b8071
              name: InfiniBand problems may go unseen
              event_name: "InfiniBand problems may go unseen: {ITEM.VALUE1}"
              priority: INFO
              expression: count(/ibcounters host/ibcounters.unjudged,#5,"regexp",".")=5

    - uuid: 4e0ed548c9294de4b185a3827633a3e5
      template: ibcounters switch
      name: ibcounters switch
      description: One InfiniBand switch's ports and problems, through ibcounters-proxy.
      groups: *groups
      templates: [{name: ibcounters ports}]
      macros:
        - macro: "{$IBC.LOCAL}"
          value: "2"
          description: The value of ibcPortLocal for the ports to read.
        - macro: "{$IBC.PROBE}"
          value: 1.3.6.1.2.1.1.7.0
          description: sysServices, which is there whenever the switch is.
