replies:
  - {request: GET /status, body: '{"mode": "auto"}'}

tests:
  - name: the script runs again only when its result was overwritten
    steps:
      - wait: 1m
        expect:
          values: {runs: 1, mode: auto}
      - set: {mode: manual}
        expect:
          values: {mode: manual}
      - wait: 1m
        expect:
          values: {runs: 2, mode: auto}

  - name: a value is stale until the script has read a reply again
    steps:
      - poll: true
      - replies:
          - {request: GET /status, body: <html>}
        poll: true
        expect:
          errors: [script]
      - poll: true
        expect:
          values: {runs: 3, mode: auto}
          stale: [mode]
          errors: [script]
      - replies:
          - {request: GET /status, body: '{"mode": "auto"}'}
        poll: true
        expect:
          fresh: [mode]
