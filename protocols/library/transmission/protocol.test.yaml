replies:
  # The first request is refused with the id that the others must carry.
  - {request: POST /transmission/rpc, containing: session-stats, status: 409, headers: {X-Transmission-Session-Id: first-session-id}}
  - &stats
    request: POST /transmission/rpc
    containing: session-stats
    body: >
      {"result": "success", "arguments": {"torrentCount": 1, "activeTorrentCount": 1, "downloadSpeed": 0, "uploadSpeed": 0,
      "current-stats": {"secondsActive": 60}, "cumulative-stats": {"downloadedBytes": 0, "uploadedBytes": 0}}}
  - request: POST /transmission/rpc
    containing: session-get
    body: >
      {"result": "success", "arguments": {"version": "4.0.6", "download-dir-free-space": 500000000000,
      "speed-limit-down": 100, "speed-limit-down-enabled": false, "speed-limit-up": 50, "speed-limit-up-enabled": true}}
  - request: POST /transmission/rpc
    containing: torrent-get
    body: >
      {"result": "success", "arguments": {"torrents": [{"hashString": "0a1b", "name": "image.iso", "status": 4,
      "percentDone": 0.25, "peersConnected": 3, "error": 0, "errorString": ""}]}}
  - {request: POST /transmission/rpc, containing: session-set, body: '{"result": "success"}'}

tests:
  - name: shakes hands, and reads statistics, settings and torrents
    steps:
      - poll: true
        expect:
          requests:
            - {request: POST /transmission/rpc, headers: {X-Transmission-Session-Id: ""}}
            - {request: POST /transmission/rpc, headers: {X-Transmission-Session-Id: first-session-id}}
            - POST /transmission/rpc
            - POST /transmission/rpc
          values: {version: 4.0.6, uptime: 60, downloadLimit: 100, uploadLimited: "true"}
          rows:
            torrents:
              - {torrentHash: 0a1b, torrentName: image.iso, torrentProgress: 25, torrentPeers: 3}
          alarms: []

  - name: sets a limit, and shows what the daemon then says
    steps:
      - poll: true
      - set: {downloadLimit: 250}
        expect:
          requests:
            - {request: POST /transmission/rpc, body: '{"method":"session-set","arguments":{"speed-limit-down":250}}'}
            - {request: POST /transmission/rpc, body: '{"method":"session-get"}'}
          values: {downloadLimit: 100}

  - name: a restart of the daemon costs a handshake, and no failure
    steps:
      - poll: true
      - replies:
          - &refusal {request: POST /transmission/rpc, containing: session-stats, status: 409, headers: {X-Transmission-Session-Id: second-session-id}}
          - *refusal
          - *stats
        poll: true
        expect:
          counts: {POST /transmission/rpc: 5}
          fresh: [uptime]

  - name: a torrent's error raises an alarm, which outlasts a failed call
    steps:
      - replies:
          - request: POST /transmission/rpc
            containing: torrent-get
            body: '{"result": "success", "arguments": {"torrents": [{"hashString": "0a1b", "error": 3, "errorString": "No data found"}]}}'
        poll: true
      - replies:
          - {request: POST /transmission/rpc, containing: torrent-get, body: '{"result": "method name not recognized"}'}
        poll: true
        expect:
          errors: [status]
          stale: [torrents]
          alarms:
            - {parameter: torrentError, key: 0a1b, severity: major}
