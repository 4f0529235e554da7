replies:
  - {request: POST /jobs, status: 202, body: '{"id": "j1"}'}
  - {request: GET /jobs/j1, body: '{"status": "running"}'}
  - {request: GET /jobs/j1, body: '{"status": "done"}'}
  - &second {request: "GET /jobs/j1/result?from=2", body: '{"rows": [{"id": "b", "title": "Weather", "seconds": 45}]}'}
  - {request: GET /jobs/j1/result, body: '{"rows": [{"id": "a", "title": "News", "seconds": 90}], "next": "/jobs/j1/result?from=2"}'}

tests:
  - name: submits a job, follows it, fetches each batch, and falls silent
    steps:
      - set: {search: evening}
        wait: 1h
        expect:
          requests:
            - {request: POST /jobs, body: '{"search":"evening"}'}
            - GET /jobs/j1
            - GET /jobs/j1
            - GET /jobs/j1/result
            - GET /jobs/j1/result?from=2
          values: {jobStatus: done}
          rows:
            clips:
              - {clip: a, clipTitle: News, clipDuration: 90}
              - {clip: b, clipTitle: Weather, clipDuration: 45}

  - name: a result that breaks off is fetched again
    replies:
      - {request: "GET /jobs/j1/result?from=2", status: 503}
      - *second
    steps:
      - set: {search: evening}
        wait: 1m
        expect:
          errors: ["status: 503"]
          counts: {GET /jobs/j1/result: 2}
          rows:
            clips: [{clip: a}, {clip: b}]

  - name: a failed job raises an alarm
    replies:
      - {request: GET /jobs/j1, body: '{"status": "failed", "error": "the index is offline"}'}
    steps:
      - set: {search: evening}
        wait: 1m
        expect:
          counts: {GET /jobs/j1: 1}
          values: {jobError: the index is offline}
          alarms:
            - {parameter: jobStatus, severity: minor}
