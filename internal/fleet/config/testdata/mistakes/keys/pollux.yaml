lisen: 127.0.0.1:8420
scripts: {start: 1, start: 2}
elements:
  - name: a
    protocol: ../../meter.xml
    adress: 127.0.0.1:1
    pasword: hunter22
    tls: {colour: blue}
