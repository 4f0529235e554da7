replies:
  - request: GET /gain

tests:
  - name: Range and setter see the value as given, and the device sees it scaled
    parameters: {stepsPerDecibel: 10}
    steps:
      - set: {gain: 12}
        expect:
          requests: ["GET /gain?steps=120"]
          values: {gain: 12}
      - set: {gain: 13}
        expect:
          requests: []
          values: {gain: 12}
          errors: [set]

  - name: a set that cannot be scaled is refused
    steps:
      - set: {gain: 3}
        expect:
          requests: []
          values: {gain: null}
          errors: [set]

  - name: a write is not sent twice, though it is a GET
    parameters: {stepsPerDecibel: 10}
    retries: 3
    replies:
      - {request: GET /gain, fault: timeout}
    steps:
      - set: {gain: 3}
        expect:
          requests: ["GET /gain?steps=30"]
          errors: [timeout]
