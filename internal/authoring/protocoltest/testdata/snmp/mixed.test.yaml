protocol: ../mixed.xml
replies:
  - {request: GET /page, body: hello}
  - snmp: device.txt
tests:
  - name: each connection reaches its own device, and v3 needs no user
    steps:
      - poll: true
        expect:
          requests: [GET /page, Get 1.3.6.1.4.1.32473.1.2.0]
          counts: {SNMP: 1, GET *: 1, Set: 0}
          sets: []
          values: {page: hello, level: 7, mac: 41.42.43.00.00.00}
  - name: the agent takes an element's user
    snmp: {user: ops, auth: SHA-256, auth_password: auth-secret, priv: AES, priv_password: priv-secret}
    steps:
      - set: {level: 9}
        expect: {requests: [Set 1.3.6.1.4.1.32473.1.1.0 = Integer 9, Get], values: {level: 9}}
  - name: written values win over a recording of the same list
    snmp: {version: 1, community: any}
    replies:
      - oids: {1.3.6.1.4.1.32473.1.1.0: {type: gauge32, value: 4000000000}, 1.3.6.1.4.1.32473.1.2.0: {hex: 00 1B FE}}
      - snmp: device.txt
    steps:
      - poll: true
        expect: {values: {level: 4000000000, mac: 00.1B.FE}}
      - replies: [oids: {1.3.6.1.4.1.32473.1: null}]
        poll: true
        expect: {values: {level: null, mac: null}}
  - name: a delay past the timeout fails only the agent's values
    retries: 0
    steps:
      - poll: true
      - replies: [{request: Get 1.3.6.1.4.1.32473.1.*, delay: 6s}]
        poll: true
        expect: {errors: [timeout], stale: [level], fresh: [page]}
      - replies: [{request: SNMP, fault: malformed}]
        poll: true
        expect: {errors: [malformed]}
      - replies: [{request: Get, fault: none}]
        poll: true
        expect: {fresh: [level]}
  - name: only a RowStatus column creates a row
    steps:
      - set: {userStatus: 4}
        expect: {errors: ["status: noCreation"]}
      - replies: [row_status: [1.3.6.1.4.1.32473.1.9.1.2]]
        set: {userStatus: 4}
        expect: {sets: [Set 1.3.6.1.4.1.32473.1.9.1.2.7]}
