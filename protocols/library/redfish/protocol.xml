<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>redfish</Name>
  <Version>1.0.0.2</Version>
  <Description>Servers and power distribution units with a Redfish service: systems, chassis, sensors and reset</Description>
  <Type>http</Type>
  <Display defaultPage="General" pageOrder="General;Thermal;Power;Sensors"/>
  <PortSettings>
    <IPport><DefaultValue>443</DefaultValue></IPport>
    <TimeoutTime><DefaultValue>15000</DefaultValue></TimeoutTime>
  </PortSettings>

  <Params>
    <Param id="1"><Name>username</Name><Type>username</Type></Param>
    <Param id="2"><Name>password</Name><Type>password</Type></Param>
    <Param id="3"><Name>token</Name><Type>read</Type></Param>
    <Param id="4"><Name>sessionLink</Name><Type>read</Type></Param>

    <Param id="20"><Name>rootReply</Name><Type>read</Type></Param>
    <Param id="21"><Name>systemListReply</Name><Type>read</Type></Param>
    <Param id="22"><Name>systemReply</Name><Type>read</Type></Param>
    <Param id="23"><Name>chassisListReply</Name><Type>read</Type></Param>
    <Param id="24"><Name>chassisReply</Name><Type>read</Type></Param>
    <Param id="25"><Name>thermalReply</Name><Type>read</Type></Param>
    <Param id="26"><Name>powerReply</Name><Type>read</Type></Param>
    <Param id="27"><Name>sensorListReply</Name><Type>read</Type></Param>
    <Param id="28"><Name>sensorReply</Name><Type>read</Type></Param>

    <!-- Redfish is walked by its links. In a GJSON path, a backslash makes @, # and . part of a name. -->
    <Param id="30">
      <Name>systemListLink</Name><Type>read</Type>
      <Extract from="20" json="Systems.\@odata\.id"/>
    </Param>
    <Param id="31">
      <Name>chassisListLink</Name><Type>read</Type>
      <Extract from="20" json="Chassis.\@odata\.id"/>
    </Param>
    <Param id="32">
      <Name>nextSystems</Name><Type>read</Type>
      <Extract from="21" json="Members\@odata\.nextLink"/>
    </Param>
    <Param id="33">
      <Name>nextChassis</Name><Type>read</Type>
      <Extract from="23" json="Members\@odata\.nextLink"/>
    </Param>
    <Param id="34">
      <Name>nextSensors</Name><Type>read</Type>
      <Extract from="27" json="Members\@odata\.nextLink"/>
    </Param>

    <Param id="100">
      <Name>vendor</Name><Description>Vendor</Description><Type>read</Type>
      <Extract from="20" json="Vendor"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="101">
      <Name>product</Name><Description>Product</Description><Type>read</Type>
      <Extract from="20" json="Product"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="102">
      <Name>redfishVersion</Name><Description>Redfish Version</Description><Type>read</Type>
      <Extract from="20" json="RedfishVersion"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>

    <!-- A collection lists only links, which become the keys. The other columns have their own from: a forEach session fills
         them from each row's reply. -->
    <Param id="1000">
      <Name>systems</Name><Description>Systems</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="1001"/>
        <ColumnOption idx="1" pid="1002"/>
        <ColumnOption idx="2" pid="1003"/>
        <ColumnOption idx="3" pid="1004"/>
        <ColumnOption idx="4" pid="1005"/>
        <ColumnOption idx="5" pid="1006"/>
        <ColumnOption idx="6" pid="1007"/>
        <ColumnOption idx="7" pid="1008"/>
        <ColumnOption idx="8" pid="1009"/>
        <ColumnOption idx="9" pid="1010"/>
        <ColumnOption idx="10" pid="1011"/>
        <ColumnOption idx="11" pid="1012"/>
        <ColumnOption idx="12" pid="1013"/>
        <ColumnOption idx="13" pid="1050"/>
      </ArrayOptions>
      <Extract from="21" json="Members"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>system</Name><Description>Resource</Description><Type>read</Type>
      <Extract json="\@odata\.id"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002">
      <Name>systemName</Name><Description>Name</Description><Type>read</Type>
      <Extract from="22" json="Name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1003" trending="true">
      <Name>systemPower</Name><Description>Power</Description><Type>read</Type>
      <Extract from="22" json="PowerState"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>On</Display><Value>On</Value></Discreet>
          <Discreet><Display>Off</Display><Value>Off</Value></Discreet>
          <Discreet><Display>Powering On</Display><Value>PoweringOn</Value></Discreet>
          <Discreet><Display>Powering Off</Display><Value>PoweringOff</Value></Discreet>
          <Discreet><Display>Paused</Display><Value>Paused</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>
    <Param id="1004">
      <Name>systemState</Name><Description>State</Description><Type>read</Type>
      <Extract from="22" json="Status.State"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1005">
      <Name>systemHealth</Name><Description>Health</Description><Type>read</Type>
      <Extract from="22" json="Status.Health"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>
    <Param id="1006">
      <Name>systemHealthRollup</Name><Description>Health of Parts</Description><Type>read</Type>
      <Extract from="22" json="[Status.HealthRollup,Status.HealthRollUp].0"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>
    <Param id="1007">
      <Name>systemManufacturer</Name><Description>Manufacturer</Description><Type>read</Type>
      <Extract from="22" json="Manufacturer"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1008">
      <Name>systemModel</Name><Description>Model</Description><Type>read</Type>
      <Extract from="22" json="Model"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1009">
      <Name>systemSerial</Name><Description>Serial Number</Description><Type>read</Type>
      <Extract from="22" json="SerialNumber"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1010">
      <Name>systemBios</Name><Description>BIOS Version</Description><Type>read</Type>
      <Extract from="22" json="BiosVersion"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1011">
      <Name>systemProcessors</Name><Description>Processors</Description><Type>read</Type>
      <Extract from="22" json="ProcessorSummary.Count"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1012">
      <Name>systemMemory</Name><Description>Memory</Description><Type>read</Type>
      <Extract from="22" json="MemorySummary.TotalSystemMemoryGiB"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>GiB</Units></Display>
    </Param>
    <Param id="1013">
      <Name>systemResetLink</Name><Type>read</Type>
      <Extract from="22" json="Actions.\#ComputerSystem\.Reset.target"/>
    </Param>
    <Param id="1050">
      <Name>systemReset</Name><Description>Reset</Description><Type>write</Type>
      <Information><Subtext>Not every system supports every kind; it then refuses with its reason.</Subtext></Information>
      <Message>This switches or restarts the system. A forced reset loses unsaved data. Continue?</Message>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Measurement>
        <Type>button</Type>
        <Discreets>
          <Discreet><Display>Power On</Display><Value>On</Value></Discreet>
          <Discreet><Display>Shut Down</Display><Value>GracefulShutdown</Value></Discreet>
          <Discreet><Display>Restart</Display><Value>GracefulRestart</Value></Discreet>
          <Discreet><Display>Force Off</Display><Value>ForceOff</Value></Discreet>
          <Discreet><Display>Force Restart</Display><Value>ForceRestart</Value></Discreet>
          <Discreet><Display>Power Cycle</Display><Value>PowerCycle</Value></Discreet>
        </Discreets>
      </Measurement>
    </Param>

    <Param id="2000">
      <Name>chassis</Name><Description>Chassis</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="2001"/>
        <ColumnOption idx="1" pid="2002"/>
        <ColumnOption idx="2" pid="2003"/>
        <ColumnOption idx="3" pid="2004"/>
        <ColumnOption idx="4" pid="2005"/>
        <ColumnOption idx="5" pid="2006"/>
        <ColumnOption idx="6" pid="2007"/>
        <ColumnOption idx="7" pid="2008"/>
        <ColumnOption idx="8" pid="2009"/>
        <ColumnOption idx="9" pid="2010"/>
        <ColumnOption idx="10" pid="2011"/>
        <ColumnOption idx="11" pid="2012"/>
      </ArrayOptions>
      <Extract from="23" json="Members"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>4</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="2001">
      <Name>chassisLink</Name><Description>Resource</Description><Type>read</Type>
      <Extract json="\@odata\.id"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2002">
      <Name>chassisName</Name><Description>Name</Description><Type>read</Type>
      <Extract from="24" json="Name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2003">
      <Name>chassisType</Name><Description>Type</Description><Type>read</Type>
      <Extract from="24" json="ChassisType"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2004">
      <Name>chassisPower</Name><Description>Power</Description><Type>read</Type>
      <Extract from="24" json="PowerState"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2005">
      <Name>chassisState</Name><Description>State</Description><Type>read</Type>
      <Extract from="24" json="Status.State"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2006">
      <Name>chassisHealth</Name><Description>Health</Description><Type>read</Type>
      <Extract from="24" json="Status.Health"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>
    <Param id="2007">
      <Name>chassisModel</Name><Description>Model</Description><Type>read</Type>
      <Extract from="24" json="Model"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="2008">
      <Name>chassisSerial</Name><Description>Serial Number</Description><Type>read</Type>
      <Extract from="24" json="SerialNumber"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <!-- A chassis has the older Thermal and Power resources, the newer Sensors collection, both or neither. A forEach
         session skips the rows whose link is empty. -->
    <Param id="2009">
      <Name>chassisThermalLink</Name><Type>read</Type>
      <Extract from="24" json="Thermal.\@odata\.id"/>
    </Param>
    <Param id="2010">
      <Name>chassisPowerLink</Name><Type>read</Type>
      <Extract from="24" json="Power.\@odata\.id"/>
    </Param>
    <Param id="2011">
      <Name>chassisSensorsLink</Name><Type>read</Type>
      <Extract from="24" json="Sensors.\@odata\.id"/>
    </Param>
    <Param id="2012">
      <Name>chassisHealthRollup</Name><Description>Health of Parts</Description><Type>read</Type>
      <Extract from="24" json="[Status.HealthRollup,Status.HealthRollUp].0"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>

    <!-- Every chassis adds its own rows to the tables below (perRow), numbers them by itself (keyJoin), and leaves out the
         lists that it has no use for (optional). The key is the place in the list, since devices repeat a MemberId or leave it
         out. [A,B].0 is the first field that exists. Alarms follow each sensor's health: the device knows its limits best. -->
    <Param id="3000">
      <Name>temperatures</Name><Description>Temperatures</Description><Type>array</Type>
      <ArrayOptions index="0" displayColumn="1">
        <ColumnOption idx="0" pid="3001"/>
        <ColumnOption idx="1" pid="3002"/>
        <ColumnOption idx="2" pid="3003"/>
        <ColumnOption idx="3" pid="3004"/>
        <ColumnOption idx="4" pid="3005"/>
        <ColumnOption idx="5" pid="3006"/>
      </ArrayOptions>
      <Extract from="25" json="Temperatures" perRow="true" keyJoin="#" optional="true"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Thermal</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="3001">
      <Name>temperature</Name><Description>Chassis#Member</Description><Type>read</Type>
      <Extract json="@key"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3002">
      <Name>temperatureName</Name><Description>Name</Description><Type>read</Type>
      <Extract json="Name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3003" trending="true">
      <Name>temperatureReading</Name><Description>Reading</Description><Type>read</Type>
      <Extract json="ReadingCelsius"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>°C</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="3004">
      <Name>temperatureLimit</Name><Description>Critical Above</Description><Type>read</Type>
      <Extract json="UpperThresholdCritical"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>°C</Units></Display>
    </Param>
    <Param id="3005">
      <Name>temperatureState</Name><Description>State</Description><Type>read</Type>
      <Extract json="Status.State"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3006">
      <Name>temperatureHealth</Name><Description>Health</Description><Type>read</Type>
      <Extract json="Status.Health"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>

    <Param id="3100">
      <Name>fans</Name><Description>Fans</Description><Type>array</Type>
      <ArrayOptions index="0" displayColumn="1">
        <ColumnOption idx="0" pid="3101"/>
        <ColumnOption idx="1" pid="3102"/>
        <ColumnOption idx="2" pid="3103"/>
        <ColumnOption idx="3" pid="3104"/>
        <ColumnOption idx="4" pid="3105"/>
        <ColumnOption idx="5" pid="3106"/>
      </ArrayOptions>
      <Extract from="25" json="Fans" perRow="true" keyJoin="#" optional="true"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Thermal</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="3101">
      <Name>fan</Name><Description>Chassis#Member</Description><Type>read</Type>
      <Extract json="@key"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3102">
      <Name>fanName</Name><Description>Name</Description><Type>read</Type>
      <Extract json="[Name,FanName].0"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3103" trending="true">
      <Name>fanReading</Name><Description>Reading</Description><Type>read</Type>
      <Extract json="[Reading,CurrentReading].0"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3104">
      <Name>fanUnit</Name><Description>Unit</Description><Type>read</Type>
      <Extract json="[ReadingUnits,Units].0"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3105">
      <Name>fanState</Name><Description>State</Description><Type>read</Type>
      <Extract json="Status.State"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3106">
      <Name>fanHealth</Name><Description>Health</Description><Type>read</Type>
      <Extract json="Status.Health"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>

    <Param id="3200">
      <Name>fanRedundancy</Name><Description>Fan Redundancy</Description><Type>array</Type>
      <ArrayOptions index="0" displayColumn="1">
        <ColumnOption idx="0" pid="3201"/>
        <ColumnOption idx="1" pid="3202"/>
        <ColumnOption idx="2" pid="3203"/>
        <ColumnOption idx="3" pid="3204"/>
        <ColumnOption idx="4" pid="3205"/>
      </ArrayOptions>
      <Extract from="25" json="Redundancy" perRow="true" keyJoin="#" optional="true"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Thermal</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="3201">
      <Name>fanGroup</Name><Description>Chassis#Member</Description><Type>read</Type>
      <Extract json="@key"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3202">
      <Name>fanGroupName</Name><Description>Name</Description><Type>read</Type>
      <Extract json="Name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3203">
      <Name>fanGroupMode</Name><Description>Mode</Description><Type>read</Type>
      <Extract json="Mode"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3204">
      <Name>fanGroupState</Name><Description>State</Description><Type>read</Type>
      <Extract json="Status.State"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3205">
      <Name>fanGroupHealth</Name><Description>Health</Description><Type>read</Type>
      <Extract json="Status.Health"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>

    <Param id="4000">
      <Name>consumption</Name><Description>Power Consumption</Description><Type>array</Type>
      <ArrayOptions index="0" displayColumn="1">
        <ColumnOption idx="0" pid="4001"/>
        <ColumnOption idx="1" pid="4002"/>
        <ColumnOption idx="2" pid="4003"/>
        <ColumnOption idx="3" pid="4004"/>
        <ColumnOption idx="4" pid="4005"/>
        <ColumnOption idx="5" pid="4006"/>
        <ColumnOption idx="6" pid="4007"/>
      </ArrayOptions>
      <Extract from="26" json="PowerControl" perRow="true" keyJoin="#" optional="true"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Power</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="4001">
      <Name>consumer</Name><Description>Chassis#Member</Description><Type>read</Type>
      <Extract json="@key"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4002">
      <Name>consumerName</Name><Description>Name</Description><Type>read</Type>
      <Extract json="Name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4003" trending="true">
      <Name>consumerPower</Name><Description>Consumed</Description><Type>read</Type>
      <Extract json="PowerConsumedWatts"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>W</Units></Display>
    </Param>
    <Param id="4004">
      <Name>consumerCapacity</Name><Description>Capacity</Description><Type>read</Type>
      <Extract json="PowerCapacityWatts"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>W</Units></Display>
    </Param>
    <Param id="4005">
      <Name>consumerLimit</Name><Description>Limit</Description><Type>read</Type>
      <Extract json="PowerLimit.LimitInWatts"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>W</Units></Display>
    </Param>
    <Param id="4006">
      <Name>consumerState</Name><Description>State</Description><Type>read</Type>
      <Extract json="Status.State"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4007">
      <Name>consumerHealth</Name><Description>Health</Description><Type>read</Type>
      <Extract json="Status.Health"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>

    <Param id="4100">
      <Name>supplies</Name><Description>Power Supplies</Description><Type>array</Type>
      <ArrayOptions index="0" displayColumn="1">
        <ColumnOption idx="0" pid="4101"/>
        <ColumnOption idx="1" pid="4102"/>
        <ColumnOption idx="2" pid="4103"/>
        <ColumnOption idx="3" pid="4104"/>
        <ColumnOption idx="4" pid="4105"/>
        <ColumnOption idx="5" pid="4106"/>
        <ColumnOption idx="6" pid="4107"/>
      </ArrayOptions>
      <Extract from="26" json="PowerSupplies" perRow="true" keyJoin="#" optional="true"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Power</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="4101">
      <Name>supply</Name><Description>Chassis#Member</Description><Type>read</Type>
      <Extract json="@key"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4102">
      <Name>supplyName</Name><Description>Name</Description><Type>read</Type>
      <Extract json="Name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4103" trending="true">
      <Name>supplyInput</Name><Description>Input</Description><Type>read</Type>
      <Extract json="LineInputVoltage"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>V</Units></Display>
    </Param>
    <Param id="4104" trending="true">
      <Name>supplyOutput</Name><Description>Output</Description><Type>read</Type>
      <Extract json="LastPowerOutputWatts"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>W</Units></Display>
    </Param>
    <Param id="4105">
      <Name>supplyCapacity</Name><Description>Capacity</Description><Type>read</Type>
      <Extract json="PowerCapacityWatts"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>W</Units></Display>
    </Param>
    <Param id="4106">
      <Name>supplyState</Name><Description>State</Description><Type>read</Type>
      <Information><Subtext>A supply that has been pulled out has no health, so its state alarms.</Subtext></Information>
      <Extract json="Status.State"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Absent</WaH><MaH>UnavailableOffline</MaH></Alarm>
    </Param>
    <Param id="4107">
      <Name>supplyHealth</Name><Description>Health</Description><Type>read</Type>
      <Extract json="Status.Health"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>

    <Param id="4200">
      <Name>voltages</Name><Description>Voltages</Description><Type>array</Type>
      <ArrayOptions index="0" displayColumn="1">
        <ColumnOption idx="0" pid="4201"/>
        <ColumnOption idx="1" pid="4202"/>
        <ColumnOption idx="2" pid="4203"/>
        <ColumnOption idx="3" pid="4204"/>
        <ColumnOption idx="4" pid="4205"/>
      </ArrayOptions>
      <Extract from="26" json="Voltages" perRow="true" keyJoin="#" optional="true"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Power</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="4201">
      <Name>voltage</Name><Description>Chassis#Member</Description><Type>read</Type>
      <Extract json="@key"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4202">
      <Name>voltageName</Name><Description>Name</Description><Type>read</Type>
      <Extract json="Name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4203" trending="true">
      <Name>voltageReading</Name><Description>Reading</Description><Type>read</Type>
      <Extract json="ReadingVolts"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>V</Units><Decimals>2</Decimals></Display>
    </Param>
    <Param id="4204">
      <Name>voltageState</Name><Description>State</Description><Type>read</Type>
      <Extract json="Status.State"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4205">
      <Name>voltageHealth</Name><Description>Health</Description><Type>read</Type>
      <Extract json="Status.Health"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>

    <Param id="4300">
      <Name>supplyRedundancy</Name><Description>Power Redundancy</Description><Type>array</Type>
      <ArrayOptions index="0" displayColumn="1">
        <ColumnOption idx="0" pid="4301"/>
        <ColumnOption idx="1" pid="4302"/>
        <ColumnOption idx="2" pid="4303"/>
        <ColumnOption idx="3" pid="4304"/>
        <ColumnOption idx="4" pid="4305"/>
      </ArrayOptions>
      <Extract from="26" json="Redundancy" perRow="true" keyJoin="#" optional="true"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Power</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="4301">
      <Name>supplyGroup</Name><Description>Chassis#Member</Description><Type>read</Type>
      <Extract json="@key"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4302">
      <Name>supplyGroupName</Name><Description>Name</Description><Type>read</Type>
      <Extract json="Name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4303">
      <Name>supplyGroupMode</Name><Description>Mode</Description><Type>read</Type>
      <Extract json="Mode"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4304">
      <Name>supplyGroupState</Name><Description>State</Description><Type>read</Type>
      <Extract json="Status.State"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="4305">
      <Name>supplyGroupHealth</Name><Description>Health</Description><Type>read</Type>
      <Extract json="Status.Health"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>

    <Param id="5000">
      <Name>sensors</Name><Description>Sensors</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="5001"/>
        <ColumnOption idx="1" pid="5002"/>
        <ColumnOption idx="2" pid="5003"/>
        <ColumnOption idx="3" pid="5004"/>
        <ColumnOption idx="4" pid="5005"/>
        <ColumnOption idx="5" pid="5006"/>
        <ColumnOption idx="6" pid="5007"/>
        <ColumnOption idx="7" pid="5008"/>
        <ColumnOption idx="8" pid="5009"/>
      </ArrayOptions>
      <Extract from="27" json="Members" perRow="true"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Sensors</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="5001">
      <Name>sensor</Name><Description>Resource</Description><Type>read</Type>
      <Extract json="\@odata\.id"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="5002">
      <Name>sensorName</Name><Description>Name</Description><Type>read</Type>
      <Extract from="28" json="Name"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="5003">
      <Name>sensorType</Name><Description>Type</Description><Type>read</Type>
      <Extract from="28" json="ReadingType"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="5004" trending="true">
      <Name>sensorReading</Name><Description>Reading</Description><Type>read</Type>
      <Extract from="28" json="Reading"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="5005">
      <Name>sensorUnit</Name><Description>Unit</Description><Type>read</Type>
      <Extract from="28" json="ReadingUnits"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="5006">
      <Name>sensorLowerLimit</Name><Description>Critical Below</Description><Type>read</Type>
      <Extract from="28" json="Thresholds.LowerCritical.Reading"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="5007">
      <Name>sensorUpperLimit</Name><Description>Critical Above</Description><Type>read</Type>
      <Extract from="28" json="Thresholds.UpperCritical.Reading"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="5008">
      <Name>sensorState</Name><Description>State</Description><Type>read</Type>
      <Extract from="28" json="Status.State"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="5009">
      <Name>sensorHealth</Name><Description>Health</Description><Type>read</Type>
      <Extract from="28" json="Status.Health"/>
      <Display><RTDisplay>true</RTDisplay></Display>
      <Alarm><Monitored>true</Monitored><WaH>Warning</WaH><CH>Critical</CH></Alarm>
    </Param>
  </Params>

  <HTTP>
    <!-- Controllers have few session slots: the element logs in once, again only after a 401, and out when it stops. -->
    <Session id="1" name="Log in" logout="2">
      <Connection id="1">
        <Request verb="POST" url="/redfish/v1/SessionService/Sessions">
          <Data escape="json">{"UserName":"{id:1}","Password":"{id:2}"}</Data>
        </Request>
        <Response>
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Location" pid="4"/>
          </Headers>
        </Response>
      </Connection>
    </Session>
    <Session id="2" name="Log out" ignoreTimeout="401,404">
      <Connection id="1">
        <Request verb="DELETE" pid="4">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
          </Headers>
        </Request>
      </Connection>
    </Session>

    <Session id="3" name="Read service root" login="1">
      <Connection id="1">
        <Request verb="GET" url="/redfish/v1/">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Accept">application/json</Header>
          </Headers>
        </Request>
        <Response><Content pid="20"/></Response>
      </Connection>
    </Session>
    <Session id="10" name="List systems" login="1" nextPage="32">
      <Connection id="1">
        <Request verb="GET" pid="30">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Accept">application/json</Header>
          </Headers>
        </Request>
        <Response><Content pid="21"/></Response>
      </Connection>
    </Session>
    <Session id="11" name="Read each system" login="1" forEach="1000">
      <Connection id="1">
        <Request verb="GET" pid="1001">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Accept">application/json</Header>
          </Headers>
        </Request>
        <Response><Content pid="22"/></Response>
      </Connection>
    </Session>
    <Session id="12" name="Reset system" login="1">
      <Connection id="1">
        <Request verb="POST" pid="1013">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Accept">application/json</Header>
          </Headers>
          <Data escape="json">{"ResetType":"{id:1050}"}</Data>
        </Request>
      </Connection>
    </Session>

    <Session id="20" name="List chassis" login="1" nextPage="33">
      <Connection id="1">
        <Request verb="GET" pid="31">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Accept">application/json</Header>
          </Headers>
        </Request>
        <Response><Content pid="23"/></Response>
      </Connection>
    </Session>
    <Session id="21" name="Read each chassis" login="1" forEach="2000">
      <Connection id="1">
        <Request verb="GET" pid="2001">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Accept">application/json</Header>
          </Headers>
        </Request>
        <Response><Content pid="24"/></Response>
      </Connection>
    </Session>
    <Session id="22" name="Read thermal" login="1" forEach="2000">
      <Connection id="1">
        <Request verb="GET" pid="2009">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Accept">application/json</Header>
          </Headers>
        </Request>
        <Response><Content pid="25"/></Response>
      </Connection>
    </Session>
    <Session id="23" name="Read power" login="1" forEach="2000">
      <Connection id="1">
        <Request verb="GET" pid="2010">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Accept">application/json</Header>
          </Headers>
        </Request>
        <Response><Content pid="26"/></Response>
      </Connection>
    </Session>
    <Session id="24" name="List sensors" login="1" forEach="2000" nextPage="34">
      <Connection id="1">
        <Request verb="GET" pid="2011">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Accept">application/json</Header>
          </Headers>
        </Request>
        <Response><Content pid="27"/></Response>
      </Connection>
    </Session>
    <Session id="25" name="Read each sensor" login="1" forEach="5000">
      <Connection id="1">
        <Request verb="GET" pid="5001">
          <Headers>
            <Header key="X-Auth-Token" pid="3"/>
            <Header key="Accept">application/json</Header>
          </Headers>
        </Request>
        <Response><Content pid="28"/></Response>
      </Connection>
    </Session>
  </HTTP>

  <Groups>
    <Group id="1">
      <Name>Poll service root</Name><Type>poll</Type>
      <Content><Session>3</Session></Content>
    </Group>
    <!-- A power distribution unit has no systems. -->
    <Group id="2">
      <Name>Poll systems</Name><Type>poll</Type>
      <Condition>id:30 != emptystring</Condition>
      <Content><Session>10</Session><Session>11</Session></Content>
    </Group>
    <Group id="3">
      <Name>Poll chassis</Name><Type>poll</Type>
      <Condition>id:31 != emptystring</Condition>
      <Content><Session>20</Session><Session>21</Session><Session>22</Session><Session>23</Session></Content>
    </Group>
    <Group id="4">
      <Name>Poll sensors</Name><Type>poll</Type>
      <Content><Session>24</Session><Session>25</Session></Content>
    </Group>
    <Group id="5">
      <Name>Reset system and read back</Name><Type>poll</Type>
      <Content><Session next="1000">12</Session><Session>11</Session></Content>
    </Group>
  </Groups>

  <Triggers>
    <Trigger id="5">
      <Name>Reset set</Name><On id="1050">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>5</Id></Content>
    </Trigger>
  </Triggers>

  <Actions>
    <Action id="5"><Name>Send reset</Name><On id="5">group</On><Type>execute</Type></Action>
  </Actions>

  <Timers>
    <Timer id="1">
      <Name>Health</Name><Time>30000</Time>
      <Content><Group>1</Group><Group>2</Group><Group>3</Group></Content>
    </Timer>
    <!-- Each sensor costs a request. -->
    <Timer id="2">
      <Name>Sensors</Name><Time>60000</Time>
      <Content><Group>4</Group></Content>
    </Timer>
  </Timers>
</Protocol>
