protocol: ../meter.xml
replies:
  - {request: GET /status, file: ../status.json}

tests:
  - name: expects nothing
    steps:
      - {poll: true, expect: {values: {}}}
  - name: names
    replies:
      - {request: /status}
      - {request: GET /status, file: none.json}
      - har: ../status.json
    steps:
      - set: {celsius: 1}
        expect:
          values: {celcius: 1, celsius: warm, state: up}
          rows: {ports: [{state: up}], label: []}
          errors: [late]
          alarms: [{parameter: celsius}]
      - expect:
      - expect:
          errors: []
          requests:
  - name: too early
    clock: 1999-12-31T00:00:00Z
    steps:
      - {poll: true, expect: {errors: []}}
