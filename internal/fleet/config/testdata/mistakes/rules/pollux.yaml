alarms:
  templates:
    rack.a:
      - {parameter: "lvel*", delay: 1s}
      - {parameter: level, protocol: Sensr, delay: 1s}
      - {parameter: "lev*", row: a, delay: 1s}
      - {parameter: "err*", high: {warning: 70, critical: 60}}
      - {parameter: level, high: {warning: 85}}
      - {kind: stale, protocol: Other, severity: minor}
    mended:
      - {parameter: level, high: {warning: 85}}
      - {parameter: level, high: {minor: off, major: off, critical: 95}}
      - {kind: stale, severity: critical}
    unused:
      - {parameter: "any*", low: {warning: 5}, high: {warning: 4}}
      - {kind: timeout, severity: minor}
      - {kind: stale, severity: timeout}
      - {kind: stale, delay: 5s}
      - {kind: stale}
      - {parameter: level, severity: minor}
trends:
  templates:
    rack: [{parameter: "fan*"}]
defaults: {protocol: ../../../../fleettest/sensor.xml, address: 127.0.0.1}
elements:
  - {name: a, alarms: rack.a, trends: rack}
  - {name: b, alarms: mended}
