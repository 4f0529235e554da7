listen: 8420
log_level: loud
callback_hosts: [example]
scripts: {start: 3, max_available: 2, memory: lots}
defaults: {name: x, timeout: 5, retries: -1, element_timeout: 0s}
elements:
  - name: a/b
    protocol: ../../meter.xml
    address: 127.0.0.1:1
    state: asleep
    credentials: mine
    labels: [a, b]
    password: !hunter22
    tls: {insecure: maybe}
  - just-a-name
