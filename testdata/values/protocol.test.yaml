tests:
  - name: text is parsed and scaled, and integers keep their digits
    replies:
      - {request: GET /status, body: '{"octets": 18446744073709551615, "label": 7.5, "level": " -120 "}'}
    steps:
      - poll: true
        expect:
          values: {octets: 18446744073709551615, label: "7.5", level: -12}
          display: {level: -12.0 dB}

  - name: an exception skips the Sequence, and empty is not the empty text
    replies:
      - {request: GET /status, body: '{"octets": "many", "label": "", "level": "n/a"}'}
    steps:
      - poll: true
        expect:
          values: {octets: null, label: "", level: -999}
          display: {level: No signal}
