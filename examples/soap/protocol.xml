<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>SOAP modulator</Name>
  <Version>1.0.0.1</Version>
  <Description>A satellite modulator with a SOAP 1.1 service: envelopes, SOAPAction and faults</Description>
  <Type>http</Type>
  <Display defaultPage="General" pageOrder="General"/>
  <PortSettings>
    <IPport><DefaultValue>80</DefaultValue></IPport>
  </PortSettings>

  <Params>
    <Param id="20"><Name>statusReply</Name><Type>read</Type></Param>
    <Param id="21"><Name>setReply</Name><Type>read</Type></Param>

    <!-- A SOAP stack chooses its own prefixes, so these paths go by local-name(). -->
    <Param id="100" trending="true">
      <Name>level</Name><Description>Output Level</Description><Type>read</Type>
      <Extract from="20" xpath="//*[local-name()='Level']"/>
      <Interprete><Type>double</Type></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>dBm</Units><Decimals>1</Decimals>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="101">
      <Name>frequency</Name><Description>Frequency</Description><Type>read</Type>
      <Extract from="20" xpath="//*[local-name()='Frequency']"/>
      <Interprete><Type>double</Type><Sequence>div:1000000</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>MHz</Units><Decimals>3</Decimals>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <!-- The user types MHz, the device takes Hz. -->
    <Param id="151">
      <Name>frequency</Name><Description>Frequency</Description><Type>write</Type>
      <Message>This moves a carrier that may be on the air. Continue?</Message>
      <Interprete><Type>double</Type><Sequence>factor:1000000</Sequence></Interprete>
      <Display>
        <RTDisplay>true</RTDisplay><Units>MHz</Units><Decimals>3</Decimals><Range><Low>950</Low><High>2150</High></Range>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="102">
      <Name>carrierName</Name><Description>Carrier Name</Description><Type>read</Type>
      <Extract from="20" xpath="//*[local-name()='Name']"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="152">
      <Name>carrierName</Name><Description>Carrier Name</Description><Type>write</Type>
      <Display>
        <RTDisplay>true</RTDisplay><Range><Low>1</Low><High>32</High></Range>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="110">
      <Name>lastFault</Name><Description>Last Fault</Description><Type>read</Type>
      <Information><Subtext>Why the device refused the latest set; empty if it did not.</Subtext></Information>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
  </Params>

  <HTTP>
    <!-- escape="xml" keeps values text, and sends Content-Type: text/xml. This POST only reads, so it may be retried. -->
    <Session id="1" name="Get status">
      <Connection id="1">
        <Request verb="POST" url="/control" resend="true">
          <Headers>
            <Header key="SOAPAction">"urn:example:modulator#GetStatus"</Header>
          </Headers>
          <Data escape="xml"><![CDATA[
            <s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/">
              <s:Body><GetStatus xmlns="urn:example:modulator"/></s:Body>
            </s:Envelope>
          ]]></Data>
        </Request>
        <Response>
          <Expect regex="GetStatusResponse"/>
          <Content pid="20"/>
        </Response>
      </Connection>
    </Session>
    <!-- A fault comes with status 500, so the session fails. Expect also catches a device that sends it with 200. -->
    <Session id="2" name="Set frequency">
      <Connection id="1">
        <Request verb="POST" url="/control">
          <Headers>
            <Header key="SOAPAction">"urn:example:modulator#SetFrequency"</Header>
          </Headers>
          <Data escape="xml"><![CDATA[
            <s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/">
              <s:Body><SetFrequency xmlns="urn:example:modulator"><Frequency>{id:151}</Frequency></SetFrequency></s:Body>
            </s:Envelope>
          ]]></Data>
        </Request>
        <Response>
          <Expect regex="SetFrequencyResponse"/>
          <Content pid="21"/>
        </Response>
      </Connection>
    </Session>
    <Session id="3" name="Set name">
      <Connection id="1">
        <Request verb="POST" url="/control">
          <Headers>
            <Header key="SOAPAction">"urn:example:modulator#SetName"</Header>
          </Headers>
          <Data escape="xml"><![CDATA[
            <s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/">
              <s:Body><SetName xmlns="urn:example:modulator"><Name>{id:152}</Name></SetName></s:Body>
            </s:Envelope>
          ]]></Data>
        </Request>
        <Response>
          <Expect regex="SetNameResponse"/>
          <Content pid="21"/>
        </Response>
      </Connection>
    </Session>
  </HTTP>

  <Groups>
    <Group id="1">
      <Name>Poll</Name><Type>poll</Type>
      <Content><Session>1</Session></Content>
    </Group>
    <Group id="2">
      <Name>Set frequency and read back</Name><Type>poll</Type>
      <Content><Session>2</Session><Session>1</Session></Content>
    </Group>
    <Group id="3">
      <Name>Set name and read back</Name><Type>poll</Type>
      <Content><Session>3</Session><Session>1</Session></Content>
    </Group>
  </Groups>

  <Triggers>
    <Trigger id="2">
      <Name>Frequency set</Name><On id="151">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>2</Id></Content>
    </Trigger>
    <Trigger id="3">
      <Name>Name set</Name><On id="152">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>3</Id></Content>
    </Trigger>
  </Triggers>

  <Actions>
    <Action id="2"><Name>Send frequency</Name><On id="2">group</On><Type>execute</Type></Action>
    <Action id="3"><Name>Send name</Name><On id="3">group</On><Type>execute</Type></Action>
  </Actions>

  <Timers>
    <Timer id="1">
      <Name>Poll</Name><Time>10000</Time>
      <Content><Group>1</Group></Content>
    </Timer>
  </Timers>

  <QActions>
    <!-- Extract reads only successful replies. A script is given the failed ones too. -->
    <QAction id="1" name="Show fault" encoding="javascript" triggers="21"><![CDATA[
      const fault = XML.parse(protocol.getParameter("setReply")).find("//*[local-name()='faultstring']");
      protocol.setParameter("lastFault", fault ? fault.text : null);
    ]]></QAction>
  </QActions>
</Protocol>
