protocol: ../meter.xml
replies:
  - oids: {1.3.6.1.4.1.32473.1.1.0: 5}
tests:
  - name: a
    steps:
      - {poll: true, expect: {alarms: []}}
