<?xml version="1.0" encoding="utf-8"?>
<Protocol>
  <Name>Job-style search service</Name>
  <Version>1.0.0.1</Version>
  <Description>A REST service that answers in steps: submit a job, poll its status, read the result in batches</Description>
  <Type>http</Type>
  <Display defaultPage="General" pageOrder="General"/>
  <PortSettings>
    <IPport><DefaultValue>80</DefaultValue></IPport>
  </PortSettings>

  <Params>
    <Param id="20"><Name>submitReply</Name><Type>read</Type></Param>
    <Param id="21"><Name>statusReply</Name><Type>read</Type></Param>
    <Param id="22"><Name>batchReply</Name><Type>read</Type></Param>
    <Param id="23">
      <Name>nextBatch</Name><Type>read</Type>
      <Extract from="22" json="next"/>
    </Param>
    <Param id="24">
      <Name>fetchFailed</Name><Type>read</Type>
      <Interprete><Type>double</Type></Interprete>
    </Param>

    <Param id="50">
      <Name>search</Name><Description>Search</Description><Type>write</Type>
      <Information><Subtext>Starts a job. An earlier one that still runs is no longer followed.</Subtext></Information>
      <Display>
        <RTDisplay>true</RTDisplay><Range><Low>1</Low><High>200</High></Range>
        <Positions><Position><Page>General</Page><Row>0</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="100">
      <Name>jobId</Name><Description>Job</Description><Type>read</Type>
      <Extract from="20" json="id"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>1</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>
    <Param id="101">
      <Name>jobStatus</Name><Description>Status</Description><Type>read</Type>
      <Extract from="21" json="status"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>2</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement>
        <Type>discreet</Type>
        <Discreets>
          <Discreet><Display>Queued</Display><Value>queued</Value></Discreet>
          <Discreet><Display>Running</Display><Value>running</Value></Discreet>
          <Discreet><Display>Done</Display><Value>done</Value></Discreet>
          <Discreet><Display>Failed</Display><Value>failed</Value></Discreet>
        </Discreets>
      </Measurement>
      <Alarm><Monitored>true</Monitored><MiH>failed</MiH></Alarm>
    </Param>
    <Param id="102">
      <Name>jobError</Name><Description>Error</Description><Type>read</Type>
      <Extract from="21" json="error"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>3</Row><Column>0</Column></Position></Positions>
      </Display>
    </Param>

    <Param id="1000">
      <Name>clips</Name><Description>Clips</Description><Type>array</Type>
      <ArrayOptions index="0">
        <ColumnOption idx="0" pid="1001"/>
        <ColumnOption idx="1" pid="1002"/>
        <ColumnOption idx="2" pid="1003"/>
      </ArrayOptions>
      <Extract from="22" json="rows"/>
      <Display>
        <RTDisplay>true</RTDisplay>
        <Positions><Position><Page>General</Page><Row>4</Row><Column>0</Column></Position></Positions>
      </Display>
      <Measurement><Type>table</Type></Measurement>
    </Param>
    <Param id="1001">
      <Name>clip</Name><Description>Clip</Description><Type>read</Type>
      <Extract json="id"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1002">
      <Name>clipTitle</Name><Description>Title</Description><Type>read</Type>
      <Extract json="title"/>
      <Display><RTDisplay>true</RTDisplay></Display>
    </Param>
    <Param id="1003">
      <Name>clipDuration</Name><Description>Duration</Description><Type>read</Type>
      <Extract json="seconds"/>
      <Interprete><Type>double</Type></Interprete>
      <Display><RTDisplay>true</RTDisplay><Units>s</Units></Display>
    </Param>
  </Params>

  <HTTP>
    <Session id="1" name="Submit job">
      <Connection id="1">
        <Request verb="POST" url="/jobs">
          <Data escape="json">{"search":"{id:50}"}</Data>
        </Request>
        <Response><Content pid="20"/></Response>
      </Connection>
    </Session>
    <Session id="2" name="Read status">
      <Connection id="1">
        <Request verb="GET" url="/jobs/{id:100}"/>
        <Response><Content pid="21"/></Response>
      </Connection>
    </Session>
    <!-- Each batch names the next. The table gathers the rows of all of them. -->
    <Session id="3" name="Read result" nextPage="23">
      <Connection id="1">
        <Request verb="GET" url="/jobs/{id:100}/result"/>
        <Response><Content pid="22"/></Response>
      </Connection>
    </Session>
  </HTTP>

  <Groups>
    <Group id="1">
      <Name>Submit</Name><Type>poll</Type>
      <Content><Session>1</Session></Content>
    </Group>
    <!-- A timer follows the job, so other groups run while it takes its time. -->
    <Group id="2">
      <Name>Follow job</Name><Type>poll</Type>
      <Condition>id:100 != emptystring</Condition>
      <Content><Session>2</Session></Content>
    </Group>
    <Group id="3">
      <Name>Fetch result</Name><Type>poll</Type>
      <Condition>id:101 == "done"</Condition>
      <Content><Session>3</Session></Content>
    </Group>
  </Groups>

  <Triggers>
    <Trigger id="1">
      <Name>Search set</Name><On id="50">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>1</Id></Content>
    </Trigger>
    <!-- Nothing of the previous job may pass for the new one's, even if the service refuses it. -->
    <Trigger id="2">
      <Name>Before submit</Name><On id="1">group</On><Time>before</Time>
      <Type>action</Type><Content><Id>2</Id><Id>3</Id><Id>5</Id></Content>
    </Trigger>
    <Trigger id="3">
      <Name>Job accepted</Name><On id="100">parameter</On><Time>change</Time>
      <Type>action</Type><Content><Id>4</Id></Content>
    </Trigger>
    <Trigger id="4">
      <Name>Job failed</Name><On id="2">group</On><Time>after</Time>
      <Condition>id:101 == "failed"</Condition>
      <Type>action</Type><Content><Id>5</Id></Content>
    </Trigger>
    <!-- A result that did not arrive whole is fetched again at the next tick. -->
    <Trigger id="5">
      <Name>Before fetch</Name><On id="3">group</On><Time>before</Time>
      <Type>action</Type><Content><Id>6</Id></Content>
    </Trigger>
    <Trigger id="6">
      <Name>Fetch failed</Name><On id="3">session</On><Time>timeout</Time>
      <Type>action</Type><Content><Id>7</Id></Content>
    </Trigger>
    <Trigger id="7">
      <Name>After fetch</Name><On id="3">group</On><Time>after</Time>
      <Condition>id:24 == empty</Condition>
      <Type>action</Type><Content><Id>5</Id></Content>
    </Trigger>
  </Triggers>

  <Actions>
    <Action id="1"><Name>Submit</Name><On id="1">group</On><Type>execute</Type></Action>
    <Action id="2"><Name>Forget the job</Name><On id="100;101;102;1000">parameter</On><Type>clear</Type></Action>
    <Action id="3"><Name>Blank the job</Name><On id="100;101;102">parameter</On><Type>clear on display</Type></Action>
    <Action id="4"><Name>Start following</Name><On id="1">timer</On><Type>start</Type></Action>
    <Action id="5"><Name>Stop following</Name><On id="1">timer</On><Type>stop</Type></Action>
    <Action id="6"><Name>Forget the failure</Name><On id="24">parameter</On><Type>clear</Type></Action>
    <Action id="7"><Name>Note the failure</Name><On id="24">parameter</On><Type>increment</Type></Action>
  </Actions>

  <Timers>
    <Timer id="1">
      <Name>Follow</Name><Time initial="false">2000</Time>
      <Content><Group>2</Group><Group>3</Group></Content>
    </Timer>
  </Timers>
</Protocol>
