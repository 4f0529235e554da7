# The meter's tests.

protocol: ../meter.xml
replies:
  - {request: GET /status, file: ../status.json}

tests:
  - name:   fills in   # odd spacing stays
    steps:
      - poll: true
        expect: # all of it

  # The second test.
  - name: mends
    steps:
      - expect:
          # What matters most.
          values:
            celsius: 40 # near the limit
            bytes: 18446744073709551615
          rows:
            ports:
              - {port: a, state: down} # the uplink
              - {port: gone, state: up}
          alarms:
          # Nothing follows.
        poll: true

      - replies: [{request: GET /status, status: 503}]
        wait: 1h
      - poll: true
        expect: {errors: [status], stale: [celsius]}
