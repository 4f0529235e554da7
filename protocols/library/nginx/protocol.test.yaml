replies:
  - request: GET /nginx_status
    body: |
      Active connections: 7
      server accepts handled requests
       1000 1000 9007199254740993
      Reading: 1 Writing: 2 Waiting: 4

tests:
  - name: reads the counters, and their rates from the second poll on
    steps:
      - poll: true
        expect:
          requests: [GET /nginx_status]
          values: {activeConnections: 7, reading: 1, writing: 2, waiting: 4, requests: 9007199254740993, requestRate: null}
      - replies:
          - request: GET /nginx_status
            body: "Active connections: 7\n 1050 1050 9007199254741193\n"
        after: 10s
        poll: true
        expect:
          values: {requestRate: 20, connectionRate: 5, dropRate: 0}
          alarms: []

  - name: dropped connections raise an alarm
    steps:
      - poll: true
      - replies:
          - request: GET /nginx_status
            body: "Active connections: 7\n 1100 1080 9007199254741193\n"
        after: 10s
        poll: true
        expect:
          values: {dropRate: 2}
          alarms:
            - {parameter: dropRate, severity: major}

  - name: another page at that path is no status
    steps:
      - poll: true
      - replies:
          - {request: GET /nginx_status, body: <h1>Welcome</h1>}
        poll: true
        expect:
          errors: [status]
          values: {activeConnections: 7}
          stale: [activeConnections]

  - name: polls every ten seconds, and times out without the server
    steps:
      - wait: 1h
        expect:
          counts: {GET /nginx_status: 361}
      - replies: [{fault: refused}]
        wait: 1m
        expect:
          errors: [refused]
          alarms: [{severity: timeout}]
