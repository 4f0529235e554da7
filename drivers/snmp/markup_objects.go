package snmp

import (
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/schema"
	"github.com/pollux-engine/pollux/protocols/value"
)

// longestComposed is the length up to which an OID without a type counts as composed.
const longestComposed = 10

// enabledSNMP returns a parameter's SNMP tag, or nil if that is not enabled.
func enabledSNMP(param *protocols.Node) *protocols.Node {
	if n := param.Child("SNMP"); n.Child("Enabled").IsTrue() {
		return n
	}
	return nil
}

// loadObject reads the SNMP tag of a parameter other than a table.
func (l *loader) loadObject(p *protocols.Param, param *protocols.Node) {
	n := enabledSNMP(param)
	l.refuseUnsupported(param)
	if n == nil || p.Type == protocols.Array {
		return
	}
	o := &object{param: p}
	l.loadType(o, param)
	if !p.Numeric && !p.IsKey() {
		l.NameField(p.Name, p) // an OID has no name of its own
	}
	if rate := n.Attr("rate"); rate.IsTrue() {
		l.loadRate(o, rate)
	}
	if !hasOID(n.Child("OID")) { // a trap may fill it, or the walk of a table whose columns have no OIDs
		return
	}
	l.objects[p] = o
	l.loadOID(o, n.Child("OID"))
	if filter := param.Child("Interprete", "Range"); filter != nil && p.Type != protocols.Write {
		l.Fail(filter, schema.CodeUnsupported, "Pollux does not drop readings outside the <Range> of <Interprete>",
			"move it to <Display>, or test the value in a QAction")
	}
	if p.Extract != nil || p.Computed != nil {
		l.Fail(n, schema.CodeBadValue, p.Label()+" is read over SNMP, and is also filled in another way", "give each of the two a parameter of its own")
	}
}

// hasOID reports whether an OID tag, which may be nil, names an object. Protocols often have an empty one of type complete.
func hasOID(n *protocols.Node) bool {
	return n != nil && (strings.TrimSpace(n.Text) != "" || !strings.EqualFold(n.Attr("type").Value(), "complete"))
}

// refuseUnsupported refuses what would send a request to another address, or with other credentials.
func (l *loader) refuseUnsupported(param *protocols.Node) {
	if options := param.Child("SNMP").Attr("options"); options.Given() && len(l.connections) > 0 {
		l.Fail(options, schema.CodeUnsupported, "Pollux does not take a community or a context from a parameter", "remove it, and use the element's snmp settings")
	}
	if ipid := enabledSNMP(param).Child("OID").Attr("ipid"); ipid.Given() {
		l.Fail(ipid, schema.CodeUnsupported, "Pollux does not send one parameter's requests to another address",
			"add a connection, and give it its address with a dynamic ip parameter")
	}
}

// loadType reads the Type and the Factor in a parameter's SNMP tag.
func (l *loader) loadType(o *object, param *protocols.Node) {
	n := param.Child("SNMP")
	var stated bool
	o.kind, stated = convert.ParseType(n.Child("Type").Value())
	if !stated && o.param.Type == protocols.Write {
		o.kind = convert.OctetString
		if o.param.Numeric && param.Child("Interprete", "RawType").Value() != "numeric text" {
			o.kind = convert.Integer
		}
	}
	factor, _ := value.ParseNumber(n.Child("Factor").Value())
	switch {
	case !factor.IsNumber() || factor == value.Int(1):
	case factor == value.Int(0):
		l.BadValue(n.Child("Factor"), "0", "write the number to divide a reading by")
	case o.param.Type == protocols.Write:
		o.factor = factor
	default:
		l.DivideReadings(o.param, factor)
	}
}

func (l *loader) loadRate(o *object, rate *protocols.Node) {
	if o.param.Type == protocols.Write || o.param.IsKey() {
		l.Fail(rate, schema.CodeBadValue, o.param.Label()+" cannot be a rate", "put rate on a read parameter that is not a key")
		return
	}
	l.MakeRate(o.param)
}

// loadOID reads an OID tag.
func (l *loader) loadOID(o *object, n *protocols.Node) {
	p := o.param
	o.source = l.Scalar(n.Attr("id"))
	o.pattern = l.pattern(p, n, o.source)
	// In a table, a final * that no parameter fills, or that the key column does, stands for the row's instance.
	column, forRow := strings.CutSuffix(o.pattern, ".*")
	if p.Table != nil && forRow && (o.source == nil || o.source.Table == p.Table && (o.source.IsKey() || p.IsColumn())) {
		o.pattern, o.source = column, nil
	}
	hasStar := strings.Contains(o.pattern, "*")
	if !hasStar {
		o.source = nil
	}
	oid, err := pdu.ParseOID(strings.ReplaceAll(o.pattern, "*", "1.3"))
	switch {
	case hasStar && o.source == nil && !n.Attr("id").Given():
		l.Fail(n, schema.CodeMissing, "<OID> has a * but no id attribute", "add id: the parameter whose value takes the place of the *")
	case err != nil:
		l.Fail(n, schema.CodeBadValue, err.Error(), "write numbers between dots, such as 1.3.6.1.2.1.1.5.0")
	case !hasStar:
		o.oid = oid
	}
}

// pattern returns the whole text of an OID, by its type.
func (l *loader) pattern(p *protocols.Param, n *protocols.Node, source *protocols.Param) string {
	text, kind := strings.Trim(n.Text, ". \t\r\n"), strings.ToLower(n.Attr("type").Value())
	join := func(parts ...string) string { return strings.Trim(strings.Join(parts, "."), ".") }
	switch {
	case kind == "wildcard" && source != nil && !strings.Contains(text, "*"):
		return join("*", text)
	case kind == "complete" || kind == "wildcard":
		return text
	case kind == "auto" || kind != "composed" && text == "":
		text = strconv.Itoa(p.ID)
	case kind != "composed" && len(text) > longestComposed:
		return text
	}
	vendor, device := strings.Trim(l.Root.Child("VendorOID").Value(), ". \t\r\n"), strings.Trim(l.Root.Child("DeviceOID").Value(), ". \t\r\n")
	if vendor == "" || device == "" {
		l.Fail(n, schema.CodeMissing, "this OID starts with <VendorOID> and <DeviceOID>, which the protocol does not have",
			`add those tags, or write the whole OID with type="complete"`)
		return "1.3"
	}
	return join(vendor, device, text)
}
