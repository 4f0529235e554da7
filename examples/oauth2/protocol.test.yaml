username: poller
password: a-test-secret
replies:
  - {request: POST /oauth/token, body: '{"access_token": "first-token-1234"}'}
  - {request: POST /oauth/token, body: '{"access_token": "second-token-1234"}'}
  - &channels
    request: GET /api/channels
    body: '{"channels": [{"id": "news", "state": "live", "viewers": 1200}, {"id": "sport", "state": "failed", "viewers": null}]}'

tests:
  - name: gets a token, and a new one when that has expired
    steps:
      - poll: true
        expect:
          requests:
            - request: POST /oauth/token
              body: grant_type=client_credentials&client_id=poller&client_secret=a-test-secret&scope=channels%3Aread
            - {request: GET /api/channels, headers: {Authorization: Bearer first-token-1234}}
          rows:
            channels:
              - {channel: news, channelState: live, channelViewers: 1200}
              - {channel: sport, channelState: failed, channelViewers: null}
          alarms:
            - {parameter: channelState, key: sport, severity: major}
      - replies:
          - {request: GET /api/channels, status: 401}
          - *channels
        poll: true
        expect:
          requests:
            - GET /api/channels
            - POST /oauth/token
            - {request: GET /api/channels, headers: {Authorization: Bearer second-token-1234}}
          fresh: [channels]

  - name: a wrong secret is tried ever more rarely
    replies:
      - {request: POST /oauth/token, status: 401, body: '{"error": "invalid_client"}'}
    steps:
      - wait: 3m
        expect:
          errors: [auth]
          counts: {POST /oauth/token: 3, GET /api/channels: 0}
          alarms: [{severity: timeout}]
