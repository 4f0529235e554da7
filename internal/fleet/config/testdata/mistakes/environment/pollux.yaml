elements:
  - name: a
    protocol: ../../meter.xml
    address: ${POLLUX_TEST_UNSET}
    username: ${USER:-admin}
