package schema

// Remedies that several entries share.
const (
	onlyHTTP  = "remove it, or use an HTTP session: devices are reached over HTTP only"
	useScript = "remove it, and do the same in a QAction"

	ownConfirmation = "remove it; a write is confirmed by the next reading of its read twin"
)

// protocol is the root of the table.
func protocol() []entry {
	return tag("Protocol", "how to talk to one kind of device",
		required(leaf("Name", text(), "the protocol's name")),
		leaf("Version", text(), "the protocol's version"),
		leaf("Description", text(), "what the protocol is for"),
		protocolType(),
		tag("Display", "the order of the pages",
			attr("defaultPage", text(), "the page that opens first"),
			attr("pageOrder", text(), "the pages, between semicolons"),
			accept("@pageOptions @type @wideColumnPages Pages")),
		portSettings(), list("Ports", portSettings()),
		list("Threads", tag("Thread", "a queue of groups beside the main one",
			required(attr("connection", text(), "the connections whose groups it runs, between commas")),
			attr("id", id(), "lets a group choose this thread with threadId"),
			attr("name", text(), "the thread's name"))),
		list("Params", param(), accept("@loadSequence")),
		list("HTTP", session()), list("Groups", group()), list("Triggers", trigger()), list("Actions", action()),
		list("Timers", timer(), accept("@relativeTimers")), list("QActions", qaction()),
		accept(`Advanced App Chains Compliancies DeviceOID ElementType ExportRules GeneralParameters Icon
			IntegrationID InternalLicenses Mib Options Ownership ParameterGroups Provider RCA Relations SNMP SeverityBubbleUp
			Swarming SystemOptions Topologies Topology TreeControls Vendor VendorOID VersionHistory`),
		ignore("AlarmLevelLinks", "remove it, and read other elements' alarms from the API"),
		refuse("Commands Connections Pairs Responses", onlyHTTP),
		refuse("NoTimeout NoTimeouts", "list the statuses in the session's ignoreTimeout instead"),
		refuse("@baseFor ProcessAutomation", "remove it"))
}

func protocolType() []entry {
	return leaf("Type", oneOf("http,virtual").refusing(
		"gpib,opc,serial,serial single,service,sla,smart-serial,smart-serial single,snmp,snmpv2,snmpv3,websocket",
		"write http, or virtual for a protocol without a device"), "the type of connection 0",
		attr("advanced", text(), "connections 1, 2 and so on, such as http:Backup;http"),
		attr("communicationOptions", optionsOf("customRedirect,postPonePortInitialisation,chunkedHTML,closeConnectionOnResponse").
			refusing("redundantPolling", "remove it, and switch addresses with a dynamic ip parameter").
			refusing(`asyncWMI,makeCommandByProtocol,maxConcurrentConnections,maxReceiveBuffer,notifyConnectionPIDs,packetInfo,
				progid,smartIpHeader,useAgentBinding`, onlyHTTP), "customRedirect makes a 3xx a success that is not followed"),
		attr("options", optionsOf("unicode,disableViewRefresh").
			refusing("exportProtocol", "remove it; a table's rows do not become elements"), "unicode is always on"),
		accept("@databaseOptions @overrideTimeoutDVE @relativeTimers"))
}

func portSettings() []entry {
	setting := func(name string, k *kind, note string) []entry {
		return tag(name, note, leaf("DefaultValue", k, "what an element gets unless it has a setting of its own"),
			accept("Disabled Range Value"))
	}
	return tag("PortSettings", "the defaults of a connection",
		attr("name", text(), "the connection's name"),
		setting("IPport", integer(0, 65535, "a port, up to 65535"), "the device's port"),
		setting("TimeoutTime", milliseconds(0), "the timeout of one attempt"),
		setting("Retries", count(), "how often a failed request is tried again"),
		setting("TimeoutTimeElement", milliseconds(0), "how long sessions may only fail before the element is in timeout"),
		setting("SlowPoll", count(), "with PingInterval, turns slow polling on"),
		setting("PingInterval", milliseconds(0), "the time between two slow polls"),
		setting("BusAddress", text(), "the value of a bus parameter"),
		setting("SkipCertificateVerification", oneOf("false").
			ignoring("true", "give the element tls: {ca: FILE}, a fingerprint, or insecure: true"), "an element's tls setting decides this"),
		accept(`@visibleInUi Baudrate Databits Flowcontrol FlushPerDatagram GetCommunity LocalIPport Parity PortTypeIP
			PortTypeSerial PortTypeUDP SetCommunity SlowPollBase Stopbits Type`),
		refuse("SSH", onlyHTTP))
}
