protocol: ../meter.xml
replies:
  - {request: GET /status, file: ../status.json}

tests:
  - name: misspelt
    steps:
      - replies: [{request: GET /status, fault: slow}]
        wait: 10
        expect:
          valeus: {celsius: 1}
