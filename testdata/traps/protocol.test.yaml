tests:
  - name: traps set values, and raise and clear alarms
    steps:
      - trap: {oid: 1.3.6.1.4.1.32473.0.1, bindings: [1, A]}
      - trap: {oid: 1.3.6.1.4.1.32473.0.1, bindings: [1, B, {oid: 1.3.6.1.4.1.32473.9.0, type: counter64, value: 7}]}
        expect:
          values: {input: B, errors: 7}
          alarms:
            - {parameter: inputTrap, key: input A lost, severity: critical}
            - {parameter: inputTrap, key: input B lost, severity: critical}
      - trap: {oid: 1.3.6.1.4.1.32473.0.1, bindings: [2, A]}
        expect:
          alarms: [{parameter: inputTrap, key: input B lost, severity: critical}]

  - name: another trap or sender is unmatched
    steps:
      - trap: 1.3.6.1.4.1.32473.0.2
        expect: {errors: [unmatched]}
      - trap: {oid: 1.3.6.1.4.1.32473.0.1, from: 192.0.2.9, bindings: [1, A]}
        expect: {errors: [unmatched], alarms: []}
