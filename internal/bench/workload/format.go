package workload

import (
	"fmt"
	"strings"
)

// Format is how a reply is written.
type Format uint8

// The formats. Only JSON and SNMP can hold a single record.
const (
	JSON Format = iota
	NestedJSON
	XML
	AttributeXML // with a namespace prefix
	CSV
	SNMP // v2c or, with Workload.TLS, v3 with privacy
)

// notation is all that depends on the format.
type notation struct {
	body    func(Workload, []Record) string
	extract string             // the attribute of Extract that holds a path
	rows    string             // the path of the rows
	path    func(Field) string // from a row
	parse   string             // JavaScript that gives the rows of reply
	read    func(Field) string // JavaScript that gives a field of row
}

func (f Format) notation() notation {
	name := func(f Field) string { return f.Name }
	member := func(f Field) string { return "row." + f.Name }
	return [...]notation{
		JSON: {jsonBody, "json", "@this", name, "JSON.parse(reply)", member},
		NestedJSON: {nestedBody, "json", "result.chassis.ports", nestedPath, "JSON.parse(reply).result.chassis.ports",
			func(f Field) string { return "row." + nestedPath(f) }},
		XML: {xmlBody, "xpath", "/ports/entry", name, `XML.parse(reply).findAll("/ports/entry")`,
			func(f Field) string { return fmt.Sprintf("row.find(%q).text", f.Name) }},
		AttributeXML: {attributeBody, "xpath", "/m:shelf/m:slot", attributePath, `XML.parse(reply).findAll("/m:shelf/m:slot")`,
			func(f Field) string { return fmt.Sprintf("row.evaluate(%q)", attributePath(f)) }},
		CSV: {csvBody, "csv", "rows", name, "CSV.parse(reply)", member},
	}[f]
}

// join writes each item, with a text between them.
func join[T any](items []T, between string, write func(int, T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = write(i, item)
	}
	return strings.Join(parts, between)
}

// texts is how many of a record's fields come before its numbers.
const texts = 3

func jsonMembers(fields []Field, r Record) string {
	return join(fields, ",", func(i int, f Field) string {
		if f.Numeric {
			return fmt.Sprintf("%q:%s", f.Name, r[i])
		}
		return fmt.Sprintf("%q:%q", f.Name, r[i])
	})
}

func jsonBody(w Workload, records []Record) string {
	fields := w.Fields()
	if w.Rows > 0 {
		return "[" + join(records, ",", func(_ int, r Record) string { return "{" + jsonMembers(fields, r) + "}" }) + "]"
	}
	log := ""
	if w.Ballast > 0 {
		const entry = `{"at":"2024-05-01T12:00:00Z","level":6,"text":"link \"eth0\" is up at 10 Gbit/s"},`
		log = `"log":[` + strings.Repeat(entry, w.Ballast/len(entry)) + "null],"
	}
	return "{" + log + jsonMembers(fields, records[0]) + "}"
}

func nestedBody(w Workload, records []Record) string {
	fields := w.Fields()
	return `{"ok": true, "result": {"chassis": {"ports": [` + join(records, ",", func(_ int, r Record) string {
		return fmt.Sprintf("\n  {\"about\": {%s},\n   \"stats\": {\"now\": {%s}}}",
			jsonMembers(fields[:texts], r), jsonMembers(fields[texts:], r[texts:]))
	}) + "]}}}"
}

func nestedPath(f Field) string {
	if f.Numeric {
		return "stats.now." + f.Name
	}
	return "about." + f.Name
}

const xmlDeclaration = `<?xml version="1.0" encoding="utf-8"?>`

func xmlBody(w Workload, records []Record) string {
	fields := w.Fields()
	return xmlDeclaration + "<ports>" + join(records, "", func(_ int, r Record) string {
		return "<entry>" + join(fields, "", func(i int, f Field) string { return fmt.Sprintf("<%s>%s</%[1]s>", f.Name, r[i]) }) + "</entry>"
	}) + "</ports>"
}

func attributeBody(w Workload, records []Record) string {
	fields := w.Fields()
	return xmlDeclaration + `<m:shelf xmlns:m="urn:example:shelf">` + join(records, "", func(_ int, r Record) string {
		attributes := join(fields[:texts], " ", func(i int, f Field) string { return fmt.Sprintf("%s=%q", f.Name, r[i]) })
		meters := join(fields[texts:], "", func(i int, f Field) string {
			return fmt.Sprintf("\n    <m:meter name=%q value=%q/>", f.Name, r[texts+i])
		})
		return "\n  <m:slot " + attributes + ">" + meters + "\n  </m:slot>"
	}) + "\n</m:shelf>"
}

func attributePath(f Field) string {
	if f.Numeric {
		return fmt.Sprintf("m:meter[@name='%s']/@value", f.Name)
	}
	return "@" + f.Name
}

func csvBody(w Workload, records []Record) string {
	return join(w.Fields(), ",", func(_ int, f Field) string { return f.Name }) + "\r\n" +
		join(records, "", func(_ int, r Record) string { return strings.Join(r, ",") + "\r\n" })
}
