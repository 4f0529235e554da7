protocol: ../../../../../examples/snmp/protocol.xml
snmp: {version: 4}
replies:
  - snmp: absent.snmprec
  - oids: {1.3.6.1.4.1.32473.1.1.0: 5}
  - {request: GET /status}
  - {request: Get, body: text}
  - {request: Set, fault: refused}
tests:
  - name: values
    replies:
      - oids:
          1.3.6.1.4.1.32473.1.1.0: high
          1.3.6.1.4.1.32473.1.2.0: {type: float, value: 1}
          1.3.6.1.4.1.32473.1.3.0: {hex: 0}
          sysName.0: hpa
    steps:
      - poll: true
        expect:
          sets: [SET 1.3]
