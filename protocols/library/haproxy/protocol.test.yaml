# The replies have the first 18 of HAProxy's columns, and of the rest only those that the protocol reads.
replies:
  - request: GET /stats;csv
    body: |
      # pxname,svname,qcur,qmax,scur,smax,slim,stot,bin,bout,dreq,dresp,ereq,econ,eresp,wretr,wredis,status,weight,act,bck,chkfail,lastchg,type,hrsp_5xx,req_tot,rtime,check_desc,
      www,FRONTEND,,,3,9,2000,100,1000,5000,0,0,1,,,,,OPEN,,,,,,0,0,150,,,
      web,s1,0,0,2,5,,60,600,3000,,0,,0,0,0,0,UP,1,1,0,0,400,2,0,,12,Layer4 check passed,
      web,s2,0,0,1,4,,40,400,2000,,0,,0,0,0,0,UP 2/3,1,1,0,1,400,2,0,,15,Layer4 check passed,
      web,BACKEND,0,0,3,9,200,100,1000,5000,0,0,,0,0,0,0,UP,2,2,0,,400,1,0,150,13,,

tests:
  - name: splits the statistics into three tables
    steps:
      - poll: true
        expect:
          requests: [GET /stats;csv]
          rows:
            frontends:
              - {frontendName: www, frontendStatus: OPEN, frontendSessions: 3, frontendSessionLimit: 2000}
            backends:
              - {backendName: web, backendStatus: UP, backendActiveServers: 2}
            servers:
              - {server: web/s1, serverStatus: UP, serverSessions: 2, serverSessionLimit: null}
              - {server: web/s2, serverStatus: UP, serverSessions: 1, serverFailedChecks: 1}
          alarms: []

  - name: servers that go down raise alarms
    steps:
      - poll: true
      - replies:
          - request: GET /stats;csv
            body: |
              # pxname,svname,qcur,qmax,scur,smax,slim,stot,bin,bout,dreq,dresp,ereq,econ,eresp,wretr,wredis,status,weight,act,bck,chkfail,lastchg,type,hrsp_5xx,req_tot,rtime,check_desc,
              www,FRONTEND,,,0,9,2000,150,2000,5000,0,0,1,,,,,OPEN,,,,,,0,20,170,,,
              web,s1,0,0,0,5,,60,600,3000,,0,,0,0,0,0,DOWN,1,1,0,3,2,2,0,,12,Layer4 connection problem,
              web,BACKEND,0,0,0,9,200,150,2000,5000,0,0,,20,0,0,0,DOWN,0,0,0,,2,1,20,170,13,,
        after: 10s
        poll: true
        expect:
          values: {"frontendSessionRate[www]": 5, "frontendBitRateIn[www]": 0.8}
          rows:
            servers: [{server: web/s1}]
          alarms:
            - {parameter: backendStatus, key: web, severity: critical}
            - {parameter: serverStatus, key: web/s1, severity: major}

  - name: puts a server into maintenance, and reads back
    replies:
      - {request: POST /stats, status: 303, headers: {Location: /stats;st=DONE}}
    steps:
      - poll: true
      - set: {"serverStatus[web/s2]": maint}
        expect:
          requests:
            - {request: POST /stats, body: b=web&s=s2&action=maint}
            - GET /stats;csv

  - name: a refusal is in the Location, not in the status
    replies:
      - {request: POST /stats, status: 303, headers: {Location: /stats;st=DENY}}
    steps:
      - poll: true
      - set: {"serverStatus[web/s1]": drain}
        expect:
          errors: ["status: DENY"]
          counts: {POST /stats: 1}
          values: {"serverStatus[web/s1]": UP}
