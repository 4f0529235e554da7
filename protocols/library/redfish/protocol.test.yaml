username: admin
password: 'a "test" password'
replies:
  - request: POST /redfish/v1/SessionService/Sessions
    status: 201
    headers: {X-Auth-Token: first-token-1234, Location: /redfish/v1/SessionService/Sessions/7}
  - request: DELETE /redfish/v1/SessionService/Sessions/7
    status: 204
  - &root
    request: GET /redfish/v1/
    body: '{"Vendor": "Example", "RedfishVersion": "1.15.0", "Systems": {"@odata.id": "/redfish/v1/Systems"}, "Chassis": {"@odata.id": "/redfish/v1/Chassis"}}'
  - request: GET /redfish/v1/Systems?page=2
    body: '{"Members": [{"@odata.id": "/redfish/v1/Systems/2"}]}'
  - request: GET /redfish/v1/Systems
    body: '{"Members": [{"@odata.id": "/redfish/v1/Systems/1"}], "Members@odata.nextLink": "/redfish/v1/Systems?page=2"}'
  - request: GET /redfish/v1/Systems/1
    body: >
      {"Name": "Playout", "PowerState": "On", "Status": {"Health": "OK"}, "ProcessorSummary": {"Count": 2},
      "Actions": {"#ComputerSystem.Reset": {"target": "/redfish/v1/Systems/1/Actions/ComputerSystem.Reset"}}}
  - request: GET /redfish/v1/Systems/2
    body: '{"Name": "Spare", "PowerState": "Off", "Status": {"Health": "OK"}}'
  - request: GET /redfish/v1/Chassis
    body: '{"Members": [{"@odata.id": "/redfish/v1/Chassis/1"}]}'
  - request: GET /redfish/v1/Chassis/1
    body: >
      {"Name": "Rack unit", "Status": {"Health": "OK"}, "Thermal": {"@odata.id": "/redfish/v1/Chassis/1/Thermal"},
      "Power": {"@odata.id": "/redfish/v1/Chassis/1/Power"}, "Sensors": {"@odata.id": "/redfish/v1/Chassis/1/Sensors"}}
  - request: GET /redfish/v1/Chassis/1/Thermal
    body: >
      {"Temperatures": [{"MemberId": "0", "Name": "Inlet", "ReadingCelsius": 21.5, "Status": {"Health": "OK"}}],
      "Fans": [{"MemberId": "0", "FanName": "Front", "Reading": 4200, "Status": {"Health": "OK"}}]}
  - request: GET /redfish/v1/Chassis/1/Power
    body: '{"PowerControl": [{"MemberId": "0", "PowerConsumedWatts": 310}], "PowerSupplies": [{"MemberId": "0", "Status": {"Health": "OK"}}]}'
  - request: GET /redfish/v1/Chassis/1/Sensors
    body: '{"Members": [{"@odata.id": "/redfish/v1/Chassis/1/Sensors/Humidity"}]}'
  - request: GET /redfish/v1/Chassis/1/Sensors/Humidity
    body: '{"Name": "Humidity", "Reading": 40, "ReadingUnits": "%", "Status": {"Health": "OK"}}'

tests:
  - name: logs in once, walks the service, and logs out
    steps:
      - poll: true
        expect:
          counts: {POST /redfish/v1/SessionService/Sessions: 1}
          values: {vendor: Example, redfishVersion: 1.15.0}
          rows:
            systems:
              - {system: /redfish/v1/Systems/1, systemName: Playout, systemPower: "On", systemProcessors: 2}
              - {system: /redfish/v1/Systems/2, systemName: Spare, systemPower: "Off", systemProcessors: null}
            temperatures:
              - {temperature: "/redfish/v1/Chassis/1#0", temperatureName: Inlet, temperatureReading: 21.5}
            fans:
              - {fan: "/redfish/v1/Chassis/1#0", fanName: Front, fanReading: 4200}
            consumption:
              - {consumer: "/redfish/v1/Chassis/1#0", consumerPower: 310}
            voltages: []
            sensors:
              - {sensor: /redfish/v1/Chassis/1/Sensors/Humidity, sensorReading: 40, sensorUnit: "%"}
          alarms: []
      - wait: 1h
        stop: true
        expect:
          counts: {POST *: 0, DELETE /redfish/v1/SessionService/Sessions/7: 1}

  - name: a revoked session costs one login
    steps:
      - poll: true
      - replies:
          - {request: GET /redfish/v1/, status: 401}
          - *root
        poll: true
        expect:
          counts: {POST /redfish/v1/SessionService/Sessions: 1}
          fresh: [vendor]

  - name: a reset is sent once, even without a reply
    replies:
      - {request: POST /redfish/v1/Systems/1/Actions/*, fault: closed}
    steps:
      - poll: true
      - set: {"systemReset[/redfish/v1/Systems/1]": ForceRestart}
        expect:
          counts: {POST /redfish/v1/Systems/1/Actions/ComputerSystem.Reset: 1}
          errors: ["closed: not sent again"]

  - name: rows stay when a second page fails
    steps:
      - poll: true
      - replies:
          - {request: "GET /redfish/v1/Systems?page=2", status: 503}
        poll: true
        expect:
          errors: ["status: 503"]
          rows:
            systems: [{system: /redfish/v1/Systems/1}, {system: /redfish/v1/Systems/2}]

  - name: a failed supply raises an alarm
    replies:
      - request: GET /redfish/v1/Chassis/1/Power
        body: '{"PowerSupplies": [{"MemberId": "0", "Status": {"Health": "Critical"}}]}'
    steps:
      - poll: true
        expect:
          alarms:
            - {parameter: supplyHealth, key: "/redfish/v1/Chassis/1#0", severity: critical}
