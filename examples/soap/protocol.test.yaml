replies:
  - request: POST /control
    containing: GetStatus
    body: |
      <s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>
        <m:GetStatusResponse xmlns:m="urn:example:modulator">
          <m:Level>-12.5</m:Level><m:Frequency>1200000000</m:Frequency><m:Name>Uplink</m:Name>
        </m:GetStatusResponse>
      </s:Body></s:Envelope>

tests:
  - name: reads the status
    steps:
      - poll: true
        expect:
          requests:
            - {request: POST /control, headers: {SOAPAction: '"urn:example:modulator#GetStatus"'}}
          values: {level: -12.5, frequency: 1200, carrierName: Uplink}

  - name: a name stays text in the envelope
    replies:
      - {request: POST /control, containing: <Name>A &amp; &lt;B&gt;</Name>, body: <SetNameResponse/>}
    steps:
      - set: {carrierName: A & <B>}
        expect:
          requests:
            - {request: POST /control, headers: {SOAPAction: '"urn:example:modulator#SetName"'}}
            - {request: POST /control, headers: {SOAPAction: '"urn:example:modulator#GetStatus"'}}
          values: {lastFault: null}

  - name: shows a fault's text
    replies:
      - request: POST /control
        containing: <Frequency>1300000000</Frequency>
        status: 500
        body: <Envelope><Body><Fault><faultstring>The carrier is locked</faultstring></Fault></Body></Envelope>
    steps:
      - set: {frequency: 1300}
        expect:
          errors: ["status: 500"]
          values: {lastFault: The carrier is locked, frequency: 1200}

  - name: a silent modulator times out
    steps:
      - poll: true
      - replies:
          - {request: POST /control, fault: timeout}
        wait: 1m
        expect:
          errors: [timeout]
          stale: [level]
          alarms: [{severity: timeout}]
