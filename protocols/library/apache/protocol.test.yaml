replies:
  - request: GET /server-status?auto
    body: |
      localhost
      ServerVersion: Apache/2.4.65 (Debian)
      ServerMPM: event
      ServerUptimeSeconds: 400
      Load1: .25
      Total Accesses: 100
      Total kBytes: 50
      ReqPerSec: .25
      BusyWorkers: 2
      IdleWorkers: 6
      Scoreboard: _W___K__..

tests:
  - name: reads the status and counts the workers
    steps:
      - poll: true
        expect:
          requests: ["GET /server-status?auto"]
          values:
            version: Apache/2.4.65 (Debian)
            uptime: 400
            averageRequestRate: 0.25
            connections: null # only some MPMs report it
            workerUsage: 20
            workerCount[Waiting]: 6
            workerCount[Sending]: 1
            workerCount[Open slot]: 2
          alarms: []

  - name: a full scoreboard raises an alarm
    steps:
      - poll: true
      - replies:
          - request: GET /server-status?auto
            body: "Total Accesses: 600\nBusyWorkers: 4\nScoreboard: WWRK\n"
        after: 10s
        poll: true
        expect:
          values: {requestRate: 50, workerUsage: 100}
          alarms:
            - {parameter: workerUsage, severity: major}

  - name: a reply that is cut short changes nothing
    steps:
      - poll: true
      - replies:
          - {request: GET /server-status, body: "BusyWorkers: 9\nIdleWorkers: 1\nScoreboard: WWWWWWWWW_\n", fault: truncated}
        poll: true
        expect:
          errors: [closed]
          values: {busyWorkers: 2}
          stale: [busyWorkers, workerUsage, workerStates]
