# Interface 1 has 10 Gbit/s, 2 has 1 Gbit/s, 3 has no cable, and 4 has no row in the ifXTable.
replies:
  - snmp: switch.snmprec

tests:
  - name: reads the system and the interfaces, and their rates from the second poll on
    steps:
      - poll: true
        expect:
          values: {systemName: switch-1, uptime: 1000, objectId: 1.3.6.1.4.1.32473.1, interfaceCount: 4}
          rows:
            interfaces:
              - {interfaceIndex: 1, interfaceName: xe-1, linkState: 1, speed: 10000, inBitRate: null, macAddress: 00.00.5E.00.53.01}
              - {interfaceIndex: 2, interfaceName: ge-2, linkState: 1, speed: 1000}
              - {interfaceIndex: 3, interfaceName: ge-3, linkState: 3, speed: null}
              - {interfaceIndex: 4, interfaceName: Console, linkState: 1, speed: 10}
          alarms: []
      - replies:
          - oids: &traffic
              1.3.6.1.2.1.1.3.0: 101000
              1.3.6.1.2.1.31.1.1.1.6.1: 10544000000 # 5 Gbit/s, which wraps the 32-bit counter more than once
              1.3.6.1.2.1.2.2.1.10.1: 1954065408
              1.3.6.1.2.1.31.1.1.1.6.2: 4419000000 # 100 Mbit/s
              1.3.6.1.2.1.2.2.1.10.2: 124032704
              1.3.6.1.2.1.2.2.1.10.4: 282704 # 1 Mbit/s, across a wrap
        after: 10s
        poll: true
        expect:
          rows:
            interfaces:
              - {interfaceIndex: 1, inBitRate: 5000, outBitRate: 0, utilization: 50}
              - {interfaceIndex: 2, inBitRate: 100, utilization: 10}
              - {interfaceIndex: 3, inBitRate: 0, utilization: null}
              - {interfaceIndex: 4, inBitRate: 1, utilization: 10}
          alarms: []

  - name: SNMPv1 has only the 32-bit counters, which say nothing of a fast link
    snmp: {version: 1}
    steps:
      - poll: true
      - replies: [{oids: *traffic}]
        after: 10s
        poll: true
        expect:
          values: {"inBitRate[1]": null, "inBitRate[2]": 100, "inBitRate[4]": 1}

  - name: a speed that has wrapped, or that is repeated in the wrong unit
    replies:
      - oids: {1.3.6.1.2.1.2.2.1.5.1: 1410065408, 1.3.6.1.2.1.31.1.1.1.15.2: 1000000000}
    steps:
      - poll: true
        expect:
          values: {"speed[1]": 10000, "speed[2]": 1000}

  - name: a restart gives no rate
    steps:
      - poll: true
      - replies:
          - oids: {1.3.6.1.2.1.1.3.0: 300, 1.3.6.1.2.1.2.2.1.10.4: 900}
        after: 10s
        poll: true
        expect:
          values: {"inBitRate[4]": null, "utilization[4]": null}

  - name: errors and a full link raise alarms
    steps:
      - poll: true
      - replies:
          - oids: {1.3.6.1.2.1.1.3.0: 101000, 1.3.6.1.2.1.2.2.1.14.1: 20, 1.3.6.1.2.1.2.2.1.20.2: 5000, 1.3.6.1.2.1.2.2.1.16.4: 12001000}
        after: 10s
        poll: true
        expect:
          alarms:
            - {parameter: inErrorRate, key: 1, severity: warning}
            - {parameter: outErrorRate, key: 2, severity: major}
            - {parameter: utilization, key: 4, severity: warning}

  - name: a link that goes down raises an alarm, until it is disabled or forgotten
    steps:
      - poll: true
      - replies:
          - oids: {1.3.6.1.2.1.2.2.1.8.1: 2, 1.3.6.1.2.1.2.2.1.8.2: 7}
        poll: true
        expect:
          alarms:
            - {parameter: linkState, key: 1, severity: major}
            - {parameter: linkState, key: 2, severity: major}
      - set: {"adminState[1]": 2, "linkForget[2]": 1}
        expect:
          sets: [Set 1.3.6.1.2.1.2.2.1.7.1 = Integer 2]
          display: {"linkState[1]": Disabled, "linkState[2]": Unused}
          alarms: []
      - poll: true
        expect:
          alarms: []

  - name: link traps raise and clear the alarm at once
    steps:
      - poll: true
      - trap: &linkDown
          oid: 1.3.6.1.6.3.1.1.5.3
          bindings: [{oid: 1.3.6.1.2.1.2.2.1.1.2, value: 2}, {oid: 1.3.6.1.2.1.2.2.1.7.2, value: 1}, {oid: 1.3.6.1.2.1.2.2.1.8.2, value: 1}]
        expect:
          alarms: [{parameter: linkState, key: 2, severity: major}]
      - trap: {oid: 1.3.6.1.6.3.1.1.5.4, bindings: [{oid: 1.3.6.1.2.1.2.2.1.2.2, value: Port 2}]}
        expect:
          alarms: []
      - trap: {oid: 1.3.6.1.6.3.1.1.5.3, bindings: [{oid: 1.3.6.1.2.1.2.2.1.1.99, value: 99}]}
        expect:
          alarms: []

  - name: the next poll clears the alarm if the linkUp is lost
    steps:
      - poll: true
      - trap: *linkDown
      - poll: true
        expect:
          values: {"operState[2]": 1}
          alarms: []

  - name: a silent device keeps its values, and they are stale
    steps:
      - poll: true
      - trap: *linkDown
      - replies: [{fault: timeout}]
        wait: 10m
        expect:
          errors: [timeout]
          stale: [systemName, interfaceCount, "linkState[1]", "linkState[2]", "operState[2]", "speed[1]", "inBitRate[1]"]
          alarms:
            - {severity: timeout}
            - {parameter: linkState, key: 2, severity: major}

  - name: an agent that hides its interfaces raises an alarm
    replies:
      - oids: {1.3.6.1.2.1.2: null, 1.3.6.1.2.1.31: null}
    steps:
      - poll: true
        expect:
          alarms: [{parameter: interfaceCount, severity: warning}]
