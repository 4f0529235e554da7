protocol: ../meter.xml
replies:
  - har: meter.har
tests:
  - name: replies come in turn, and a cut one is never taken for whole
    steps:
      - {poll: true, expect: {values: {celsius: 20, label: Zürich}}}
      - {poll: true, expect: {values: {celsius: 45}}}
      - {poll: true, expect: {errors: [closed], values: {celsius: 45}}}
