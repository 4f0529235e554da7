cluster:
  nats: http://admin:hunter22@127.0.0.1:4222
  name: two.words
  node: two words
  lease: 10ms
  replicas: 7
  pasword: hunter22
  tls: {ca: "-----BEGIN NOTHING-----"}
