alarms:
  retention: 0s
  templates:
    unfinished:
      - high: {warning: hot}
    misfit:
      - {parameter: levl, delay: 5s}
      - {parameter: level, row: a, delay: 5s}
      - {parameter: level, match: {major: "7;down"}}
      - {parameter: ports, monitored: true}
      - {parameter: "lvl*", monitored: true}
  webhooks:
    - name: noc
      url: 127.0.0.1/hunter22
      min_severity: bad
    - name: noc
      url: http://127.0.0.1/
      headers:
        X Signature: hunter22
trends:
  templates:
    all: [{parameter: "*"}]
elements:
  - name: a
    protocol: ../../../../fleettest/sensor.xml
    address: 127.0.0.1
    alarms: misfit
    trends: al
