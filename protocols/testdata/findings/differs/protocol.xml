<Protocol>
  <Name>Differs</Name>
  <Params>
    <Param id="1"><Name>reply</Name><Type>read</Type><Interprete><RawType>unsigned number</RawType></Interprete></Param>
    <Param id="2">
      <Name>mode</Name><Type>read</Type>
      <Measurement><Type>discreet</Type><Discreets><Discreet><Display>Off</Display><Value>0</Value></Discreet></Discreets></Measurement>
      <Alarm><Monitored>true</Monitored><CL>0</CL></Alarm>
    </Param>
    <Param id="3">
      <Name>speed</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <Alarm><Monitored>true</Monitored><Normal>0;3000</Normal><WaL>500</WaL></Alarm>
    </Param>
    <Param id="53" setter="true">
      <Name>speed</Name><Type>write</Type><Interprete><Type>double</Type><Sequence>div:60</Sequence><Decimals>1</Decimals></Interprete>
    </Param>
    <Param id="4"><Name>filter</Name><Type>fixed</Type><Interprete><Value>a%20b</Value></Interprete></Param>
    <Param id="5"><Name>search</Name><Type>read</Type></Param>
    <Param id="100">
      <Name>ports</Name><Type>array</Type>
      <ArrayOptions index="0" options=";autoAdd;naming=/102">
        <ColumnOption idx="0" pid="101"/>
        <ColumnOption idx="1" pid="102"/>
        <ColumnOption idx="2" pid="103" type="custom" options=";foreignKey=100"/>
      </ArrayOptions>
    </Param>
    <Param id="101"><Name>port</Name><Type>read</Type></Param>
    <Param id="102"><Name>label</Name><Type>read</Type><Interprete><DefaultValue>spare</DefaultValue></Interprete></Param>
    <Param id="152" setter="true"><Name>label</Name><Type>write</Type></Param>
    <Param id="103"><Name>backup</Name><Type>read</Type></Param>
    <Param id="153" setter="true"><Name>backup</Name><Type>write</Type></Param>
  </Params>
  <HTTP>
    <Session id="1">
      <Connection id="1">
        <Request verb="HEAD" url="/">
          <Headers><Header key="accept-encoding">gzip, br;q=0.5</Header></Headers>
          <Parameters>
            <Parameter key="f" pid="4"/>
            <Parameter key="s" pid="5"/>
          </Parameters>
        </Request>
        <Response><Content pid="1"/></Response>
      </Connection>
    </Session>
  </HTTP>
  <Groups><Group id="1"><Content><Session>1</Session></Content></Group></Groups>
  <Triggers><Trigger id="1"><On id="1">parameter</On><Time>change</Time><Content><Id>1</Id><Id>2</Id></Content></Trigger></Triggers>
  <Actions>
    <Action id="1"><On>protocol</On><Type>stop current group</Type></Action>
    <Action id="2"><On id="5">parameter</On><Type id="2">append</Type></Action>
  </Actions>
  <Timers><Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer></Timers>
  <QActions>
    <QAction id="1" triggers="1">
      protocol.setParameter("Search", "name:" + encodeURIComponent(protocol.elementName));
      protocol.setCell(102, "a", "main");
    </QAction>
  </QActions>
</Protocol>
