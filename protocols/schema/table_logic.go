package schema

// item returns what groups, triggers, actions and timers have in common.
func item(k *kind) []entry {
	return tag("", "", required(attr("id", k, "a number that no other item of its kind has")),
		leaf("Name", text(), "the item's name"), condition())[0].parts
}

func condition() []entry {
	return leaf("Condition", text(), `it runs only when this holds, such as id:1 == "on"`)
}

func group() []entry {
	member := func(name, note string, parts ...[]entry) []entry {
		return many(leaf(name, id(), note, append(parts, attr("next", milliseconds(0), "the wait after it"))...))
	}
	return tag("Group", "items that a queue runs in one go", item(groupID()),
		attr("connection", count(), "the connection to use; from 1000 up, an extra queue on connection 0"),
		attr("threadId", id(), "the thread to run on"),
		leaf("Type", oneOf("poll,poll action,poll trigger,action,trigger"), "a timer runs action and trigger groups at once"),
		tag("Content", "the items, in order",
			member("Session", "a session's id", attr("connection", id(), "the one Connection of the session to send")),
			member("Action", "an action's id"), member("Trigger", "a trigger's id"),
			accept("@multipleGet"), refuse("Pair Param", onlyHTTP)),
		accept("@ping Description"), refuse("@connectionPID", "use a group for each connection, each with a Condition"))
}

func trigger() []entry {
	return tag("Trigger", "runs actions or other triggers when something happens", item(id()),
		leaf("On", oneOf("parameter,group,timer,session,protocol").refusing("command,communication,pair,response", onlyHTTP),
			"what it watches; without it, a script, group or trigger fires it",
			attr("id", text(), "the item's id, or each")),
		leaf("Time", oneOf("change,change after response,before,after,timeout,after startup").
			refusing("link file change,succeeded,timeout after retries", "use a session's timeout, which comes after its retries, or a group's after"),
			"when it goes off",
			attr("id", id(), "the parameter to test"), attr("case", text(), "equal, not equal, greater or less"),
			attr("value", text(), "what to compare with"), attr("nr", boolean(), "value is a parameter's id")),
		leaf("Type", oneOf("action,trigger"), "what the ids in Content are"),
		tag("Content", "what it runs, in order",
			many(leaf("Id", id(), "an action's or trigger's id", attr("else", boolean(), "runs when the Condition is false")))))
}

func action() []entry {
	return tag("Action", "does one thing to parameters, groups, timers or the protocol", item(id()),
		required(leaf("On", oneOf("parameter,group,timer,protocol").refusing("command,pair,response", onlyHTTP),
			"parameter, group, timer or protocol",
			attr("id", text(), "the ids, between semicolons"), refuse("@nr", onlyHTTP))),
		required(leaf("Type", oneOf(`copy,copy reverse,append,append data,replace data,aggregate,set info,
			increment,multiply,pow,clear,clear on display,run actions,go,save,
			start,stop,restart timer,reschedule,sleep,stop current group,
			add to execute,execute,execute next,execute one,execute one now,execute one top,force execute`).
			refusing(`change length,clear length info,close,crc,length,lock,make,open,priority lock,priority unlock,read,
				read stuffing,replace,reverse,set,set and get with wait,set next,set with wait,stuffing,timeout,unlock,wmi`, onlyHTTP).
			refusing("normalize", "remove it; alarm limits are plain values, and not relative to a normal one").
			refusing("create element,merge,read file,swap column", useScript), "what it does, such as execute or copy",
			attr("id", id(), "the parameter to take the value from"),
			attr("value", verbatim(), "the value to use"),
			attr("reschedule", boolean(), "on restart timer: run it again at once"),
			attr("options", text(), "of aggregate, such as type:sum;return:10; of replace data, the old and the new bytes in hex, such as 2C;2E"),
			attr("startoffset", count(), "on replace data: the bytes to leave alone at the start"),
			attr("endoffset", count(), "on replace data: the bytes to leave alone at the end"),
			attr("scale", text(), "on set info: lowData;highData;low;high, or - for none"),
			attr("sequence", text(), "on set info: a Sequence, or - for none"),
			refuse("@allowed @arguments @nr @regex @returnValue @script", useScript))))
}

func timer() []entry {
	return tag("Timer", "queues groups at a fixed period", item(id()),
		required(leaf("Time", milliseconds(1).or("loop"), "the period in milliseconds, or loop",
			attr("initial", text(), "true, false, or random=from:to in seconds"), accept("@dataDisplay"))),
		leaf("Interval", milliseconds(0), "the pause between its groups"),
		tag("Content", "its groups, in order", many(leaf("Group", groupID(), "a group's id"))),
		accept("@fixedTimer"), refuse("@options", "remove it; a session with forEach polls each row of a table"))
}

func qaction() []entry {
	return leaf("QAction", verbatim(), "a script",
		required(attr("id", id(), "a number that no other QAction has")),
		attr("name", text(), "the script's name"),
		attr("encoding", oneOf("javascript,jscript,csharp").refusing("vbscript", "port it to JavaScript"),
			"for csharp, the file QAction_<id>.js runs instead"),
		attr("triggers", text(), "the parameters whose changes run it, between semicolons"),
		attr("entryPoint", text(), "the function to call for each trigger, between semicolons"),
		attr("include", text(), "script files in the protocol's folder, between semicolons"),
		attr("inputParameters", text(), "the parameters for getInputParameter, between semicolons"),
		attr("row", boolean(), "it runs for each changed row or cell"),
		attr("options", optionsOf("precompile,queued,debug,dllName").refusing("binary,group", "remove it; scripts read values with getParameter"),
			"precompile shares its code with every script; queued runs it later"),
		condition(), accept("@dllImport"))
}
