replies:
  - snmp: amplifier.snmprec

tests:
  - name: reads the status and the modules
    steps:
      - poll: true
        expect:
          values: {name: hpa-1, outputPower: 51.2}
          display: {mode: Transmit}
          rows:
            modules:
              - {moduleSlot: 1, moduleLabel: Driver, moduleTemperature: 48}
              - {moduleSlot: 2, moduleLabel: Final stage, moduleTemperature: 61}
          alarms: []

  - name: the consumption crosses the counter's wrap
    steps:
      - poll: true
      - replies:
          - oids: {1.3.6.1.2.1.1.3.0: 865000, 1.3.6.1.4.1.32473.1.2.0: 5704}
        after: 10s
        poll: true
        expect:
          values: {consumption: 800}

  - name: a hot module raises an alarm, which ends when the module is pulled
    steps:
      - replies:
          - oids: {1.3.6.1.4.1.32473.1.4.1.3.2: 90}
        poll: true
        expect:
          alarms:
            - {parameter: moduleTemperature, key: 2, severity: critical}
      - replies:
          - oids: {1.3.6.1.4.1.32473.1.4.1.2.2: null, 1.3.6.1.4.1.32473.1.4.1.3.2: null}
        poll: true
        expect:
          rows:
            modules:
              - {moduleSlot: 1}
          alarms: []

  - name: sets the mode and a label, and reads them back
    steps:
      - poll: true
        set: {mode: 1, "moduleLabel[2]": Spare}
        expect:
          sets:
            - Set 1.3.6.1.4.1.32473.1.3.0 = Integer 1
            - Set 1.3.6.1.4.1.32473.1.4.1.2.2 = OctetString Spare
          values: {mode: 1, "moduleLabel[2]": Spare}

  - name: a refused Set changes nothing
    replies:
      - {request: Set, fault: notWritable}
    steps:
      - poll: true
        set: {mode: 1}
        expect:
          values: {mode: 2}
          errors: ["status: notWritable"]

  - name: a silent device keeps its values, and raises an alarm
    steps:
      - poll: true
      - replies:
          - fault: timeout
        wait: 5m
        expect:
          values: {outputPower: 51.2}
          stale: [outputPower, modules]
          errors: [timeout]
          alarms:
            - {severity: timeout}
