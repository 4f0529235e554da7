package schema

import "slices"

func param() []entry {
	return tag("Param", "a value, a table or a column",
		required(attr("id", id(), "a number that no other parameter has")),
		attr("save", boolean(), "the value outlasts a restart"),
		attr("setter", boolean(), "a set is copied to the read parameter of the same name"),
		attr("trending", boolean(), "every change is recorded"),
		attr("historySet", boolean(), "scripts set it with timestamps, so its value at a start is not recorded"),
		required(leaf("Name", text(), "the name that scripts and the API use")),
		leaf("Description", text(), "the label that people see"),
		paramType(), interprete(), arrayOptions(), extract(), display(), measurement(), alarm(),
		tag("Information", "help for the user", leaf("Subtext", text(), "what the parameter means"),
			accept("AlarmDescription Category CorrectiveAction Includes Text")),
		leaf("Message", text(), "the question to ask before a set"),
		tag("SNMP", "accepted while it is not enabled", leaf("Enabled", oneOf("false").refusing("true", onlyHTTP), "must be false"),
			accept("@options Factor InvalidResponseHandling OID TrapMappings TrapOID Type")),
		accept(`@confirmPopup @export @pollingInterval @saveInterval @snapshot Dashboard Database HyperLinks Icon Mediation`),
		ignore("@verificationTimeout", ownConfirmation),
		ignore("@level", "remove it, and limit users by role"),
		ignore("Dependencies", "remove it, and test those parameters in a Condition"),
		refuse("@options @snmpSetAndGet CRC Length", onlyHTTP),
		refuse("@duplicateAs CrossDriverOptions Matrix Replication", useScript))
}

func paramType() []entry {
	return required(leaf("Type", oneOf("read,write,fixed,dummy,array,elementname,ip,pollingip,bus,username,password").
		refusing("crc,group,header,length,read bit,response,trailer,write bit", onlyHTTP).
		refusing("dataminer info,discreet info,elementdmaid,elementid,matrix", "use a read parameter or a table"),
		"read, write, fixed, dummy, array, or a fact about the element",
		attr("options", optionsOf("dynamic ip,connection").
			ignoring("linkAlarmValue", "remove it; each value has an alarm of its own").
			refusing("columnTypes,dimensions", "use a table").
			refusing("dynamic snmp get,headerTrailerLink,loadOID,ssh options,ssh pwd,ssh username", onlyHTTP),
			"dynamic ip N makes the value the address of connection N"),
		accept("@id @relativeTimers"), ignore("@alarmRegistration", "remove it, and run the QAction on a change of the value"),
		refuse("@distribution @dynamicSnmpGet @times @virtual", useScript)))
}

func interprete() []entry {
	return tag("Interprete", "how a value is read",
		leaf("Type", oneOf("string,double").refusing("high nibble", useScript), "string for text, double for a number",
			attr("trim", oneOf("left,right,left;right,right;left"), "removes white space from the device's text"), accept("@filter")),
		leaf("RawType", oneOf("other,text,numeric text,double,signed number,unsigned number").refusing("bcd,only others", useScript),
			"replies are always read as text"),
		leaf("Base", oneOf("10").refusing("2,8,16,36", useScript), "numbers are decimal"),
		leaf("DefaultValue", text(), "the value at start when there is no other"),
		leaf("Value", verbatim(), "the value of a fixed parameter"),
		decimals(), valueRange(),
		leaf("Sequence", text(), "operations on an incoming value, such as div:10;offset:5", accept("@noset"),
			refuse("@loop", `remove it; rate="true" on an Extract handles counters`)),
		list("Exceptions", tag("Exception", "an incoming value with a special meaning",
			attr("value", text(), "the incoming value"), accept("@id"),
			leaf("Display", text(), "the text to show", accept("@state")),
			leaf("Value", text(), "the value to store"))),
		accept("Length LengthType"),
		arithmetic(),
		list("Others", tag("Other", "text that a device sends in place of a number",
			required(attr("id", id(), "the fixed parameter that holds the text")),
			leaf("Display", text(), "the text to show", accept("@state")),
			required(leaf("Value", text(), "the value to store")))),
		ignore("Endian", "remove it; replies are read as text"),
		refuse("Alignment Bits ByteOffset NbrOfBits StartPosition", useScript))
}

// arithmetic returns the tags that calculate with a value, beside Sequence.
func arithmetic() []entry {
	end := func(name, note string) []entry { return required(attr(name, number(), note)) }
	return slices.Concat(
		tag("Scale", "maps the device's range on another", end("lowData", "the device's lowest value"), end("highData", "the device's highest value"),
			end("low", "what lowData stands for"), end("high", "what highData stands for")),
		leaf("Factor", number(), "multiplies an incoming value"),
		leaf("OffSet", number(), "what an offset without a number adds in the Sequence", attr("id", id(), "the parameter that holds it instead")),
		leaf("Rounding", oneOf("down,up,toZero,toInfinity,halfDown,halfUp,halfToZero,halfToInfinity"), "rounds an incoming value to Decimals"))
}

func decimals() []entry {
	return leaf("Decimals", integer(0, 30, "a whole number up to 30"), "the digits shown after the point")
}

func valueRange() []entry {
	return tag("Range", "what a user may set; for text, its length",
		leaf("Low", number(), "the least"), leaf("High", number(), "the most"))
}

func arrayOptions() []entry {
	return tag("ArrayOptions", "the columns of a table",
		attr("index", count(), "the idx of the key column"),
		attr("displayColumn", count(), "the idx of the column that is the display key"),
		attr("onAdd", id(), "the write parameter that adds a row"),
		attr("onDelete", id(), "the write parameter that deletes a row"),
		attr("options", optionsOf(`naming,volatile,autoAdd,discreetDestination,preserve state,processingOrder,propertyTable,sizeHint`).
			ignoring("interruptTrend", "remove it; a trend follows its row's key").refusing(`customDatabaseName,database,databaseName,databaseNameProtocol,directView,
			onlyFilteredDirectView,queryTablePID,view`, "use an ordinary table"), "naming=/101,102 gives the display key"),
		leaf("NamingFormat", text(), "the display key: a separator, then column ids and text"),
		many(columnOption()),
		accept("@partial"), refuse("@deleteRow @snmpIndex", onlyHTTP))
}

func columnOption() []entry {
	return tag("ColumnOption", "one column",
		required(attr("idx", count(), "the column's place, from 0")),
		required(attr("pid", id(), "the column's parameter")),
		attr("type", oneOf("retrieved,custom,autoincrement,concatenation,displaykey").
			refusing("index,snmp,state,viewTableKey", "write retrieved, and fill the column with an Extract or a QAction"),
			"how the column is filled: fillArray passes over custom, autoincrement numbers new rows, and concatenation joins other columns"),
		attr("options", optionsOf(`save,volatile,CPEDummyColumn,disableHeaderAvg,disableHeaderMax,disableHeaderMin,disableHeaderSum,
			disableHeatmap,disableHistogram,displayElementAlarm,displayIcon,displayServiceAlarm,displayViewAlarm,dynamicData,
			enableHeaderAvg,enableHeaderMax,enableHeaderMin,enableHeaderSum,enableHeatmap,enableHistogram,foreignKey,groupby,hidden,
			hideKPI,hideSummaryColumn,indexColumn,KPIHideWrite,linkElement,rowTextColoring,selectionSetCardVar,selectionSetPageVar,
			selectionSetVar,selectionSetWorkspaceVar,separator,setOnTable,severity,severityColumn,severityColumnIndex,showReadAsKPI,
			space,subTitle,viewImpact,xpos,ypos`).refusing("delete,delta,element,view", useScript), "save makes the column outlast a restart"),
		attr("value", text(), "of a concatenation: the idx of its columns, between commas; of an autoincrement column: the number before its first key"),
		accept("@cpeAlignment @pollingRate"))
}

func extract() []entry {
	return tag("Extract", "takes the value from a document",
		attr("from", id(), "the parameter that holds the document; left out on a column that is read from its row"),
		attr("json", text(), "a GJSON path"),
		attr("xpath", text(), "an XPath 1.0 expression"),
		attr("html", text(), "an XPath 1.0 expression on a web page, with names in lower case"),
		attr("metric", text(), "a selector of Prometheus series; in a column, @value or @ and a label's name"),
		attr("regex", verbatim(), "a regular expression, whose first group is the value"),
		attr("csv", text(), "a header name; on a table, rows"),
		attr("join", verbatim(), "splits the path at semicolons, and joins the values with this text"),
		attr("rate", boolean(), "stores the change per second"),
		attr("over", milliseconds(0), "with rate: the least time to measure over; a reading that comes sooner leaves the rate as it is"),
		attr("wrap", oneOf("8,16,24,31,32,48,64"), "with rate: the bits after which the counter starts again from 0"),
		attr("decimal", decimalMark(), "the decimal mark of the device's numbers, which tells what 1,300 means"),
		attr("time", text(), "reads a time as Unix seconds: rfc3339, unix, unix_ms, or a layout such as 2006-01-02 15:04:05"),
		attr("zone", text(), "with time: the zone of a time that has no offset, such as Europe/Berlin"),
		attr("where", text(), "on a csv table: takes only the records with this value in one column, as in type=2"),
		attr("optional", boolean(), "a document without the path is no failure: it gives no value, or no rows"),
		attr("keyJoin", verbatim(), "with perRow: puts the key of the forEach row and this text before each key"),
		attr("perRow", boolean(), "on a table: replaces only the rows that came from the same row of a forEach session"))
}

func decimalMark() *kind {
	return &kind{wanted: "a comma or a point", pattern: `[,.]`, valid: func(s string) bool { return s == "," || s == "." }}
}

func display() []entry {
	return tag("Display", "how the parameter is shown",
		leaf("RTDisplay", boolean(), "it is meant to be seen", accept("@onAppLevel")),
		leaf("Units", text(), "the unit"), decimals(), valueRange(),
		leaf("Steps", number(), "the step of a slider"),
		list("Positions", tag("Position", "a place on a page",
			leaf("Page", text(), "the page's name", accept("@measType")),
			leaf("Row", count(), "the row, from 0"), leaf("Column", count(), "the column, from 0"))),
		accept("DynamicUnits ParametersView Trending"))
}

func measurement() []entry {
	return tag("Measurement", "the control that shows the parameter",
		leaf("Type", oneOf(`number,string,discreet,button,togglebutton,pagebutton,table,analog,progress,title,chart,
			digital threshold,matrix`), "the kind of control",
			attr("options", optionsOf("password,time,date,datetime").opened(),
				"password makes the value a secret; time shows it as a duration, date and datetime as a date"),
			accept("@case @continuous @hex @lines @link @number @scientificNotation @width"),
			ignore("@verificationDeviation", ownConfirmation)),
		list("Discreets", tag("Discreet", "one of the values that the parameter can take",
			leaf("Display", text(), "the text to show", accept("@state")),
			leaf("Value", text(), "the value", accept("@location @type")),
			accept("@dependencyValues @displayIconAndLabel @export @iconRef @options Tooltip")),
			accept("@dependencyId @matrixLayout")),
		ignore("Threshold", "remove it, and turn the number into a state in a QAction"))
}

func alarm() []entry {
	const absolute = "remove it, and write the limits as plain values"
	limit := func(name, note string) []entry { return leaf(name, text(), note+"; several stand between semicolons") }
	return tag("Alarm", "the default alarm limits",
		leaf("Monitored", boolean(), "the limits apply", refuse("@disabledIf", "remove it, and mask the alarm instead")),
		limit("CL", "critical low"), limit("MaL", "major low"), limit("MiL", "minor low"), limit("WaL", "warning low"),
		limit("WaH", "warning high"), limit("MiH", "minor high"), limit("MaH", "major high"), limit("CH", "critical high"),
		attr("options", (&kind{options: true}).ignoring("properties,propertyNames", "remove it; alarms have no custom properties").
			refusing("threshold", absolute), "has no effect"),
		ignore("Info", "remove it, or list the values in <WaH>; there are no information events"),
		accept("Normal"), refuse("@type", absolute), refuse("@activeTime", "remove it; an alarm lasts as long as its cause"))
}
