package schema

func session() []entry {
	return tag("Session", "HTTP requests that are sent in order",
		required(attr("id", id(), "a number that no other session has")),
		attr("name", text(), "the session's name"),
		patience(),
		attr("keepAlive", boolean(), "false closes the connection after each request"),
		attr("loginMethod", oneOf("credentials").ignoring("certificate", "give the element tls: {cert: FILE, key: FILE}"),
			"credentials uses userName and password for Basic and Digest"),
		attr("userName", text(), "a parameter's id, or the name itself"),
		attr("password", text(), "a parameter's id, or the password itself"),
		attr("login", id(), "the session that logs in for this one"),
		attr("loginOn", text(), "the statuses that ask for a new login, such as 401,403"),
		attr("logout", id(), "on a login session: the session to run when the element stops"),
		attr("forEach", id(), "the table for each of whose rows the session runs"),
		attr("nextPage", id(), "the parameter in which a reply's logic leaves the URL of the next page"),
		attr("nextCursor", id(), "the parameter in which a reply's logic leaves the cursor that the request for the next page carries"),
		many(tag("Connection", "one request and its reply",
			attr("id", id(), "lets a group send this request alone"), attr("name", text(), "the request's name"),
			patience(), request(), response())),
		refuse("@proxyPassword @proxyServer @proxyUser", "remove it, and give the element a proxy setting"))
}

func patience() []entry {
	return append(attr("timeout", milliseconds(0), "the timeout of one attempt"),
		attr("ignoreTimeout", text(), "true, or the statuses that are a success, such as 404,5xx")...)
}

func request() []entry {
	field := func(name, note string) []entry {
		return leaf(name, text(), note, required(attr("key", text(), "its name")), attr("pid", id(), "the parameter that holds its value"))
	}
	return required(tag("Request", "what to send",
		attr("verb", oneOf("GET,POST,PUT,PATCH,DELETE,HEAD,OPTIONS,TRACE,TRACK,COPY,LOCK,UNLOCK,MKCOL,PROPFIND,PROPPATCH"), "the method"),
		attr("url", text(), "the path or whole URL; {id:N} is a parameter's value"),
		attr("pid", id(), "the parameter that holds the URL"),
		attr("resend", boolean(), "whether it may be sent again after it may have reached the device"),
		list("Headers", field("Header", "a header; {id:N} is a parameter's value")),
		list("Parameters", field("Parameter", "a query value or form field")),
		leaf("Data", text(), "the body",
			attr("pid", id(), "the parameter that holds the body"),
			attr("escape", oneOf("json,xml,form"), "lets {id:N} stand in the body, escaped in this way"))))
}

func response() []entry {
	return tag("Response", "where the reply goes",
		attr("statusCode", id(), "the parameter for the status line"),
		list("Headers", tag("Header", "stores one header",
			required(attr("key", text(), "the header's name")), required(attr("pid", id(), "the parameter for its value")))),
		tag("Expect", "a reply without a match is a failure, even with a good status",
			required(attr("regex", verbatim(), "a regular expression")), attr("header", text(), "the header to search instead of the body")),
		tag("Content", "stores the body", attr("pid", id(), "the parameter for the body")))
}
