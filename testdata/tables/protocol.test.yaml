replies:
  - {request: GET /status, body: '{"ports": [{"id": "b", "link": "up"}, {"id": "a", "link": "up"}]}'}

tests:
  - name: a poll keeps the user's cells, and runs the row script for the changed row
    steps:
      - poll: true
        set: {"note[b]": uplink}
      - replies:
          - {request: GET /status, body: '{"ports": [{"id": "b", "link": "down"}, {"id": "a", "link": "up"}]}'}
        poll: true
        expect:
          values: {lastChange: b from up to down}
          rows:
            ports:
              - {port: b, link: down, note: uplink}
              - {port: a, link: up, note: null}

  - name: a repeated key leaves the table as it was, stale
    steps:
      - poll: true
      - replies:
          - {request: GET /status, body: '{"ports": [{"id": "c"}, {"id": "c"}]}'}
        poll: true
        expect:
          errors: [extract]
          stale: ["link[a]", "link[b]"]
          rows:
            ports: [{port: b}, {port: a}]
