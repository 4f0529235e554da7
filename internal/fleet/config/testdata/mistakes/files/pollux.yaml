tls: {cert: nowhere.pem, key: ../../bare.xml}
elements:
  - {name: a, protocol: nowhere.xml, address: 127.0.0.1}
  - {name: b, protocol: broken.xml, address: 127.0.0.1}
  - {name: c, protocol: ./broken.xml, address: 127.0.0.1, tls: {fingerprint: abc}}
  - {name: d}
