protocol: ../meter.xml
tests:
  - name: loops
    steps: [{set: {script: loop}, expect: {errors: []}}]
  - name: eats
    steps: [{set: {script: eat}, expect: {errors: []}}]
  - name: is not disturbed
    steps: [{set: {script: rest}, expect: {requests: []}}]
