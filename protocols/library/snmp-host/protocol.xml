<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>snmp-host</Name>
  <Version>1.0.0.1</Version>
  <Description>A computer's processors, memory and disks, from the HOST-RESOURCES-MIB</Description>
  <Type>snmpv2</Type>
  <Display defaultPage="General" pageOrder="General;Processors;Disks"/>

  <Params>
    <Param id="101">
      <Name>uptime</Name><Description>Uptime</Description><Type>read</Type>
      <Information><Subtext>Since the host started. It returns to 0 after 497 days.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.25.1.1.0</OID><Type>timeticks</Type></SNMP>
      <Interprete><Type>double</Type><Sequence>div:100</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type options="time">number</Type></Measurement>
    </Param>
    <Param id="102">
      <Name>systemName</Name><Description>Name</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.5.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="103">
      <Name>systemDescription</Name><Description>Description</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.1.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="104">
      <Name>location</Name><Description>Location</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.1.6.0</OID><Type>octetstring</Type></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="105" trending="true">
      <Name>processes</Name><Description>Processes</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.25.1.6.0</OID><Type>gauge32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>4</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="106">
      <Name>users</Name><Description>User Sessions</Description><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.25.1.5.0</OID><Type>gauge32</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>5</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="107">
      <Name>storageCount</Name><Description>Storage Areas</Description><Type>read</Type>
      <Information><Subtext>0 when the agent answers, but not with the HOST-RESOURCES-MIB. Check what the community or user may read.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>6</Row><Column>0</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><MaL>0</MaL></Alarm>
    </Param>

    <Param id="110" trending="true">
      <Name>processorUsage</Name><Description>Processor Usage</Description><Type>read</Type>
      <Information><Subtext>The average of all processors, over the last minute.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>%</Units><Decimals>1</Decimals><Range><Low>0</Low><High>100</High></Range>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>1</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><WaH>95</WaH></Alarm>
    </Param>
    <Param id="111" trending="true">
      <Name>memoryUsage</Name><Description>Memory Usage</Description><Type>read</Type>
      <Information><Subtext>Without buffers and caches, where the agent reports those.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>%</Units><Decimals>1</Decimals><Range><Low>0</Low><High>100</High></Range>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>1</Column></Position></Positions>
      </Display>
      <Alarm><Monitored>true</Monitored><WaH>90</WaH><MaH>97</MaH></Alarm>
    </Param>
    <Param id="112">
      <Name>memoryUsed</Name><Description>Memory Used</Description><Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>MiB</Units><Decimals>0</Decimals>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="113">
      <Name>memorySize</Name><Description>Memory</Description><Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>MiB</Units><Decimals>0</Decimals>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="114" trending="true">
      <Name>swapUsage</Name><Description>Swap Usage</Description><Type>read</Type>
      <Information><Subtext>Empty on a host that reports no swap space.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>%</Units><Decimals>1</Decimals><Range><Low>0</Low><High>100</High></Range>
        <Positions><Position><Page>General</Page><Row>4</Row><Column>1</Column></Position></Positions>
      </Display>
    </Param>

    <Param id="1000">
      <Name>processors</Name><Description>Processors</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="1001" type="snmp"/>
        <ColumnOption idx="1" pid="1002" type="snmp"/>
      </ArrayOptions>
      <SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetBulk">1.3.6.1.2.1.25.3.3</OID></SNMP>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Processors</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>processorIndex</Name><Description>Index</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002">
      <Name>processorLoad</Name><Description>Load</Description><Type>read</Type>
      <Information><Subtext>Over the last minute.</Subtext></Information>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.25.3.3.1.2</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>%</Units><Range><Low>0</Low><High>100</High></Range></Display>
    </Param>

    <!-- hrStorageTable mixes memory and disks, in units that differ by row. QAction 1 sorts them out. -->
    <Param id="2000">
      <Name>storage</Name><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="2001" type="snmp"/>
        <ColumnOption idx="1" pid="2002" type="snmp"/>
        <ColumnOption idx="2" pid="2003" type="snmp"/>
        <ColumnOption idx="3" pid="2004" type="snmp"/>
        <ColumnOption idx="4" pid="2005" type="snmp"/>
        <ColumnOption idx="5" pid="2006" type="snmp"/>
      </ArrayOptions>
      <SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetBulk">1.3.6.1.2.1.25.2.3</OID></SNMP>
    </Param>
    <Param id="2001"><Name>storageIndex</Name><Type>read</Type></Param>
    <Param id="2002">
      <Name>storageType</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.25.2.3.1.2</OID><Type>objectid</Type></SNMP>
    </Param>
    <Param id="2003">
      <Name>storageDescription</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.25.2.3.1.3</OID><Type>octetstring</Type></SNMP>
    </Param>
    <Param id="2004">
      <Name>storageUnit</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.25.2.3.1.4</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
    <Param id="2005">
      <Name>storageSize</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.25.2.3.1.5</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>
    <Param id="2006">
      <Name>storageUsed</Name><Type>read</Type>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.2.1.25.2.3.1.6</OID><Type>integer</Type></SNMP>
      <Interprete><Type>double</Type></Interprete>
    </Param>

    <!-- The key is the mount point, because an agent may number its storage anew at each start. -->
    <Param id="3000">
      <Name>disks</Name><Description>Disks</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="3001" type="retrieved"/>
        <ColumnOption idx="1" pid="3002" type="retrieved"/>
        <ColumnOption idx="2" pid="3003" type="retrieved"/>
        <ColumnOption idx="3" pid="3004" type="retrieved"/>
        <ColumnOption idx="4" pid="3005" type="retrieved"/>
      </ArrayOptions>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>Disks</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="3001">
      <Name>diskName</Name><Description>Name</Description><Type>read</Type>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="3002">
      <Name>diskSize</Name><Description>Size</Description><Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>GiB</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="3003">
      <Name>diskUsed</Name><Description>Used</Description><Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>GiB</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="3004">
      <Name>diskFree</Name><Description>Free</Description><Type>read</Type>
      <Information><Subtext>With any space that is reserved for root, usually 5 % on Linux.</Subtext></Information>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>GiB</Units><Decimals>1</Decimals></Display>
    </Param>
    <Param id="3005" trending="true">
      <Name>diskUsage</Name><Description>Usage</Description><Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>%</Units><Decimals>1</Decimals><Range><Low>0</Low><High>100</High></Range></Display>
      <Alarm><Monitored>true</Monitored><WaH>85</WaH><MaH>90</MaH><CH>94</CH></Alarm>
    </Param>
  </Params>

  <Groups>
    <Group id="1">
      <Name>Resources</Name><Type>poll</Type>
      <Content><Param>1000</Param><Param>2000</Param></Content>
    </Group>
    <Group id="2">
      <Name>Status</Name><Type>poll</Type>
      <Content multipleGet="true"><Param>101</Param><Param>105</Param><Param>106</Param></Content>
    </Group>
    <Group id="3">
      <Name>System</Name><Type>poll</Type>
      <Content multipleGet="true"><Param>102</Param><Param>103</Param><Param>104</Param></Content>
    </Group>
  </Groups>

  <Timers>
    <Timer id="1">
      <Name>Status</Name><Time>30000</Time>
      <Content><Group>1</Group><Group>2</Group></Content>
    </Timer>
    <Timer id="2">
      <Name>System</Name><Time>300000</Time>
      <Content><Group>3</Group></Content>
    </Timer>
  </Timers>

  <Triggers>
    <Trigger id="1"><On id="1">group</On><Time>after</Time><Type>action</Type><Content><Id>1</Id><Id>2</Id></Content></Trigger>
  </Triggers>

  <Actions>
    <Action id="1"><On id="1002">parameter</On><Type options="type:avg;return:110">aggregate</Type></Action>
    <Action id="2"><On id="2001">parameter</On><Type options="type:count;return:107">aggregate</Type></Action>
  </Actions>

  <QActions>
    <QAction id="1" name="Read memory and disks" encoding="javascript" triggers="2000"><![CDATA[
      const MiB = 2 ** 20, GiB = 2 ** 30;
      const RAM = "1.3.6.1.2.1.25.2.1.2";
      const DISKS = [4, 9, 10].map((kind) => `1.3.6.1.2.1.25.2.1.${kind}`); // fixed, flash and network
      // These are always full: the file systems of devices and processes, and the read-only images of Snap and Junos.
      const ALWAYS_FULL = /\/(dev|proc)$|procfs[:,]|^\/snap\/|\.uzip, |\/packages\/mnt\//;

      // The counts are signed, so on a large disk some agents send a negative one.
      const bytes = (count, unit) => (count === null || !unit ? null : (count >>> 0) * unit);
      const inUnit = (amount, unit) => (amount === null ? null : amount / unit);
      const usage = (size, used) => (size && used !== null ? 100 * used / size : null);
      const areas = protocol.getKeys("storage").map((key) => {
        const [, type, name, unit, size, used] = protocol.getRow("storage", key);
        return { type, name: name || key, size: bytes(size, unit), used: bytes(used, unit) };
      });
      const named = (name) => areas.find((area) => area.name === name);

      // Net-SNMP counts buffers and caches as used, and lists them in rows of their own.
      const ram = named("Physical memory") ?? areas.find((area) => area.type === RAM) ?? { size: null, used: null };
      const available = named("Available memory");
      const reclaimable = (named("Memory buffers")?.used ?? 0) + (named("Cached memory")?.used ?? 0);
      let used = ram.used;
      if (ram.size && available?.size) used = ram.size - (available.size - available.used);
      else if (used > reclaimable) used -= reclaimable;
      const swap = named("Swap space");
      protocol.setParameters({
        memorySize: inUnit(ram.size, MiB),
        memoryUsed: inUnit(used, MiB),
        memoryUsage: usage(ram.size, used),
        swapUsage: swap ? usage(swap.size, swap.used) : null,
      });

      // Windows adds a volume's label and serial number to its letter.
      const disks = new Map();
      for (const { type, name, size, used } of areas) {
        if (!DISKS.includes(type) || !size || ALWAYS_FULL.test(name)) continue;
        let key = name.replace(/^([A-Z]:\\) Label:.*/, "$1");
        while (disks.has(key)) key += "+";
        disks.set(key, [key, size / GiB, inUnit(used, GiB), used === null ? null : (size - used) / GiB, usage(size, used)]);
      }
      protocol.fillArray("disks", [...disks.values()]);
    ]]></QAction>
  </QActions>
</Protocol>
