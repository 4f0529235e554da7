protocol: ../meter.xml
replies:
  - {request: GET /status, file: ../status.json}

tests:
  - name: everything differs
    steps:
      - poll: true
        expect:
          requests: [{request: GET /status, body: x, headers: {X-Unit: "1"}}, GET /more]
          counts: {GET /*: 2}
          values: {celsius: 41, bytes: 18446744073709551614, label: 7, "state[b]": null, "state[z]": up}
          display: {celsius: "41.5"}
          stale: [celsius]
          rows:
            ports:
              - {port: a, state: down}
              - {port: c}
          errors: [timeout]
          alarms: [{severity: timeout}]
  - name: only the order differs
    steps:
      - poll: true
        expect:
          requests: []
          rows: {ports: [{port: b}, {port: a}]}
  - name: an error that no step expects
    steps:
      - {replies: [{request: GET /status, status: 503}], poll: true}
      - {replies: [{request: GET /status, file: ../status.json}], poll: true, expect: {fresh: [celsius]}}
  - name: a request without a reply
    address: device.test/v2
    steps:
      - {poll: true, expect: {errors: [status]}}
  - name: all holds, over TLS
    address: https://device.test
    steps:
      - wait: 1h
        expect:
          values: {celsius: 41.50, bytes: 18446744073709551615, label: 007, "state[b]": ""}
          alarms: [{parameter: celsius, severity: major}]
