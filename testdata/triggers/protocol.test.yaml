tests:
  - name: a reply fires both kinds of change trigger
    replies:
      - {request: GET /status, body: "10"}
    steps:
      - poll: true
        expect:
          values: {trace: high replied done}

  - name: a set is no response
    steps:
      - set: {reply: "2"}
        expect:
          values: {trace: "low "}

  - name: the group goes on after a failure
    replies:
      - {request: GET /status, fault: timeout}
    steps:
      - poll: true
        expect:
          values: {trace: failed done}
          errors: [timeout]
