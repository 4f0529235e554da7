replies:
  - snmp: ups.snmprec

tests:
  - name: reads the battery and the lines
    steps:
      - poll: true
        expect:
          values: {model: U-3000, charge: 100, runtime: 42, batteryVoltage: 54.5, outputFrequency: 50, bypassFrequency: null}
          display: {outputSource: Normal, mibState: Available}
          rows:
            inputs:
              - {inputLine: 1, inputVoltage: 231, inputFrequency: 49.9, inputCurrent: 5.6}
            outputs:
              - {outputLine: 1, outputVoltage: 230, outputCurrent: 5.2, outputPower: 1200, outputLoad: 40}
            upsAlarms: []
          alarms: []

  - name: a trap makes it poll at once, when the mains fail and when they return
    steps:
      - poll: true
      - replies:
          - oids:
              1.3.6.1.2.1.33.1.4.1.0: 5
              1.3.6.1.2.1.33.1.6.2.1.2.7: {type: oid, value: 1.3.6.1.2.1.33.1.6.3.2}
        trap: 1.3.6.1.2.1.33.2.1
        expect:
          display: {"upsAlarm[7]": On Battery}
          alarms:
            - {parameter: outputSource, severity: major}
            - {parameter: upsAlarm, key: 7, severity: warning}
      - replies:
          - oids: {1.3.6.1.2.1.33.1.4.1.0: 3, 1.3.6.1.2.1.33.1.6.2: null}
        trap: 1.3.6.1.2.1.33.2.0.4 # as SNMPv1 sends it
        expect:
          alarms: []

  - name: every limit raises its alarm
    replies:
      - oids:
          1.3.6.1.2.1.33.1.2.1.0: 3
          1.3.6.1.2.1.33.1.2.4.0: 15
          1.3.6.1.2.1.33.1.2.7.0: 45
          1.3.6.1.2.1.33.1.4.1.0: 2
          1.3.6.1.2.1.33.1.4.4.1.5.1: 110
          1.3.6.1.2.1.33.1.6.2.1.2.1: {type: oid, value: 1.3.6.1.2.1.33.1.6.3.1}
          1.3.6.1.2.1.33.1.6.2.1.2.2: {type: oid, value: 1.3.6.1.2.1.33.1.6.3.8}
          1.3.6.1.2.1.33.1.6.2.1.2.3: {type: oid, value: 1.3.6.1.4.1.32473.9}
          1.3.6.1.2.1.33.1.7.3.0: 3
    steps:
      - poll: true
        expect:
          alarms:
            - {parameter: batteryStatus, severity: critical}
            - {parameter: charge, severity: major}
            - {parameter: batteryTemperature, severity: warning}
            - {parameter: outputSource, severity: critical}
            - {parameter: outputLoad, key: 1, severity: critical}
            - {parameter: upsAlarm, key: 1, severity: major}
            - {parameter: upsAlarm, key: 2, severity: critical}
            - {parameter: upsAlarm, key: 3, severity: warning}
            - {parameter: testResult, severity: major}

  - name: a UPS that does not know its charge or its runtime raises no alarm
    replies:
      - oids: {1.3.6.1.2.1.33.1.2.3.0: 0, 1.3.6.1.2.1.33.1.2.4.0: -1}
    steps:
      - poll: true
        expect:
          display: {charge: Unknown}
          alarms: []

  - name: mutes the beeper
    steps:
      - poll: true
        set: {beeper: 3}
        expect:
          sets: [Set 1.3.6.1.2.1.33.1.9.8.0 = Integer 3]
          display: {beeper: Muted}

  - name: an agent that hides everything raises an alarm
    replies:
      - oids: {1.3.6.1.2.1: null}
    steps:
      - poll: true
        expect:
          alarms: [{parameter: mibState, severity: major}]

  - name: a silent agent is in timeout, and nothing is said of its MIB
    replies: [{fault: timeout}]
    steps:
      - wait: 10m
        expect:
          errors: [timeout]
          values: {mibState: null}
          alarms: [{severity: timeout}]
