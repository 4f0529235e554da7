defaults:
  proxy: ftp://127.0.0.1:1
  parameters: {sitte: x}
elements:
  - name: a
    protocol: ../../meter.xml
    address: 127.0.0.1:99999
    connections: [{address: "http://"}, {address: 127.0.0.1}]
    allow_hosts: [ok.example, bad.example/path]
  - name: a
    protocol: ../../meter.xml
    address: 127.0.0.1
    parameters:
      limt: 3
      limit: 3,5
      "1": x
      site: y
