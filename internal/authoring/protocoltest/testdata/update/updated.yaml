# The meter's tests.

protocol: ../meter.xml
replies:
  - {request: GET /status, file: ../status.json}

tests:
  - name:   fills in   # odd spacing stays
    steps:
      - poll: true
        expect: # all of it
          requests:
            - GET /status
          values:
            celsius: 41.5
            bytes: 18446744073709551615
            label: '007'
          display:
            celsius: 41.5 °C
          rows:
            ports:
              - {port: a, state: up}
              - {port: b, state: ''}
          alarms:
            - {parameter: celsius, severity: major}

  # The second test.
  - name: mends
    steps:
      - expect:
          # What matters most.
          values:
            celsius: 41.5 # near the limit
            bytes: 18446744073709551615
          rows:
            ports:
              - {port: a, state: up} # the uplink
              - {port: b, state: ''}
          alarms:
            - {parameter: celsius, severity: major}
          # Nothing follows.
        poll: true

      - replies: [{request: GET /status, status: 503}]
        wait: 1h
        expect:
          errors: [status]
      - poll: true
        expect: {errors: [status], stale: [celsius]}
