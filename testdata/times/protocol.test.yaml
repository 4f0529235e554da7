clock: 2026-03-01T12:00:00Z
replies:
  - {request: GET /status, body: '{"started": "2026-03-01T11:30:00+01:00"}'}

tests:
  - name: a time becomes Unix seconds, and scripts see the file's clock
    steps:
      - poll: true
        expect:
          values: {started: 1772361000, uptime: 5400}
          display: {started: "2026-03-01 10:30:00 UTC", uptime: 01h 30m 00s}

  - name: a test's own clock wins, and time passes from there
    clock: 2026-03-03T11:30:00+01:00
    steps:
      - after: 5s
        poll: true
        expect:
          display: {uptime: 2 days 00h 00m 05s}
