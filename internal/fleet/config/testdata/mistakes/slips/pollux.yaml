scripts: {memory: 512}
alarms:
  templates:
    nameless: [{delay: 5s}]
elements:
  - name: a
    protocol: ../../bare.xml
    proxy: none
    labels: {site=ghent: "yes", "": x}
    alarms: nameless
  - {name: b, protocol: ../../bare.xml, proxy: ""}
  - {name: c, protocol: ../../bare.xml, proxy: "127.0.0.1:3128"}
