username: admin
password: a-test-password
replies:
  - request: GET /admin/stats
    body: |
      <?xml version="1.0"?>
      <icestats>
        <clients>5</clients><host>radio.test</host><listener_connections>90</listener_connections>
        <listeners>3</listeners><server_id>Icecast 2.4.4</server_id><sources>1</sources>
        <source mount="/live">
          <listener_peak>8</listener_peak><listeners>3</listeners><max_listeners>unlimited</max_listeners>
          <server_name>Studio</server_name><server_type>audio/mpeg</server_type><title>Café</title>
          <total_bytes_read>480000</total_bytes_read><total_bytes_sent>1440000</total_bytes_sent>
        </source>
      </icestats>

tests:
  - name: reads the server and its sources
    steps:
      - poll: true
        expect:
          values: {version: Icecast 2.4.4, sourceCount: 1, listeners: 3}
          display: {"sourceListenerLimit[/live]": Unlimited}
          rows:
            sources:
              - {sourceMount: /live, sourceName: Studio, sourceTitle: Café, sourceListeners: 3, sourceBitRateIn: null}
          alarms: []

  - name: a source that sends nothing raises an alarm, and so does having none
    steps:
      - poll: true
      - after: 30s
        poll: true
        expect:
          alarms:
            - {parameter: sourceBitRateIn, key: /live, severity: major}
      - replies:
          - {request: GET /admin/stats, body: <icestats><sources>0</sources></icestats>}
        after: 30s
        poll: true
        expect:
          rows: {sources: []}
          alarms:
            - {parameter: sourceCount, severity: major}
            - {parameter: mountState, key: /live, severity: major}
      - set: {"mountForget[/live]": 1}
        expect:
          rows: {mounts: []}

  - name: sets a title
    replies:
      - {request: GET /admin/metadata, body: <iceresponse><return>1</return></iceresponse>}
    steps:
      - poll: true
      - set: {"sourceTitle[/live]": R&B}
        expect:
          requests:
            - GET /admin/metadata?mount=%2Flive&mode=updinfo&charset=UTF-8&song=R%26B
            - GET /admin/stats

  - name: a write is not sent twice, although it is a GET
    replies:
      - {request: GET /admin/metadata, fault: timeout}
    steps:
      - poll: true
      - set: {"sourceTitle[/live]": News}
        expect:
          errors: [timeout]
          counts: {"GET /admin/metadata?*": 1}
