package mibprotocol

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/mib"
	"github.com/pollux-engine/pollux/protocols"
)

// param is a <Param> as the template needs it.
type param struct {
	ID                      int
	Name, Label, Help, Type string
	Comment, Confirm        string
	Trending, Hidden        bool
	IsColumn                bool
	Position                *position

	Numeric                 bool
	Sequence, Units         string
	Decimals                int
	Low, High               string
	Control, ControlOptions string
	Discreets               []discreet

	OID, SNMPType string
	Rate          bool

	Table *table
	Trap  *trap
}

type discreet struct {
	Display string
	Value   int64
}

// readParam returns the parameter that shows an object. It has no id yet.
func readParam(o *mib.Object, label string) *param {
	p := &param{Name: o.Name, Label: label, Help: help(o.Node), Type: "read", OID: o.OID.String(), SNMPType: snmpType(o), Control: "string"}
	switch {
	case isEnum(o):
		p.Numeric, p.Control, p.Discreets = true, "discreet", discreets(o.Enum)
	case isNumber(o):
		p.setNumber(o)
	case o.Base == mib.Opaque && isFloat(o):
		p.Numeric, p.Control, p.Units, p.Trending = true, "number", o.Units, !o.Writable
	}
	if isSecret(o) {
		p.ControlOptions = "password"
	}
	return p
}

func (p *param) setNumber(o *mib.Object) {
	u, described := unitOf(o)
	p.Numeric, p.Control, p.Units, p.Decimals = true, "number", u.symbol, u.decimals
	if u.decimals > 0 {
		p.Sequence = "div:" + u.divisor()
	}
	if described {
		p.Comment = "The MIB gives this unit only in the description."
	}
	if b := o.Bounds; b != nil && b.High < math.MaxInt32 && b.Low > -math.MaxInt32 {
		p.Low, p.High = u.format(b.Low), u.format(b.High)
	}
	if o.Base == mib.TimeTicks {
		p.Units, p.Decimals, p.ControlOptions = "", 0, "time"
		return
	}
	isMeasurement := p.Units != "" || o.Is("Gauge", "Gauge32", "CounterBasedGauge64")
	p.Trending = isMeasurement && !o.Writable && !o.IsIndex && !isCounter(o)
}

// rateParam returns the parameter with the change per second of a counter.
func rateParam(total *param, o *mib.Object) *param {
	p := &param{
		Name: total.Name + "Rate", Label: total.Label + " Rate", Help: "The change of " + o.Name + " per second.", Type: "read",
		OID: total.OID, SNMPType: total.SNMPType, Rate: true, Trending: true,
		Numeric: true, Control: "number", Sequence: total.Sequence, Units: total.Units + "/s", Decimals: total.Decimals + 2,
	}
	if total.Sequence == "" && (total.Units == "B" || total.Units == "" && endsWith(o.Name, "octets bytes") && !hasWord(o.Name, "k kilo mega giga m g high")) {
		p.Sequence, p.Units, p.Decimals, p.Help = "factor:8", "bit/s", 0, "The change of "+o.Name+", in bits per second."
	}
	return p
}

// writeParam returns the twin that sets an object.
func writeParam(read *param, o *mib.Object) *param {
	p := *read
	p.Type, p.Comment, p.Trending = "write", "", false
	p.Sequence = strings.Replace(read.Sequence, "div:", "factor:", 1)
	if o.Readable {
		p.Help = ""
	}
	switch b := o.Bounds; {
	case o.Is("RowStatus"): // the other values create a row, or can only be read
		p.Discreets = slices.DeleteFunc(slices.Clone(p.Discreets), func(d discreet) bool { return d.Value != 1 && d.Value != 2 })
	case o.Base == mib.TimeTicks:
		p.Units, p.ControlOptions = "s", ""
	case b != nil && p.SNMPType == "octetstring":
		p.Low, p.High = strconv.FormatInt(max(b.Low, 0), 10), strconv.FormatInt(b.High, 10)
	}
	if b := o.Bounds; b != nil && p.Control == "number" && b.High < math.MaxInt64 { // also bounds that are too wide to be worth showing
		u, _ := unitOf(o)
		p.Low, p.High = u.format(b.Low), u.format(b.High)
	}
	if isDisruptive(o) {
		p.Confirm = "Setting " + p.Label + " may interrupt the device or lose data. Continue?"
	}
	return &p
}

func help(node mib.Node) string {
	if node.Status == "obsolete" || node.Status == "deprecated" {
		return strings.TrimSpace("The MIB marks this as " + node.Status + ". " + node.Description)
	}
	return node.Description
}

// discreets gives each value once, and each its own text.
func discreets(enum []mib.NamedNumber) (list []discreet) {
	values, texts := map[int64]bool{}, map[string]bool{}
	for _, item := range enum {
		text := label(item.Name, nil)
		if texts[strings.ToLower(text)] {
			text = fmt.Sprintf("%s (%d)", text, item.Value)
		}
		if !values[item.Value] {
			list = append(list, discreet{text, item.Value})
		}
		values[item.Value], texts[strings.ToLower(text)] = true, true
	}
	return list
}

func snmpType(o *mib.Object) string {
	switch {
	case o.Base == mib.ObjectID:
		return "objectid"
	case o.Base == mib.OctetString && (o.DisplayHint == "1d.1d.1d.1d" || o.DisplayHint == "1d."):
		return "octetstringdecimal"
	case o.Base == mib.Bits || o.Base == mib.OctetString && isBinary(o):
		return "octetstringhex"
	}
	return strings.ToLower(strings.ReplaceAll(string(o.Base), " ", ""))
}

// isBinary reports whether an octet string is never text, although its bytes may happen to be printable.
func isBinary(o *mib.Object) bool {
	hint := cmp.Or(strings.TrimLeft(o.DisplayHint, "*0123456789"), "a")
	return o.Is("MacAddress", "PhysAddress", "PortList", "BridgeId", "DateAndTime", "InetAddress") || strings.ContainsAny(hint[:1], "xdo")
}

func isNumber(o *mib.Object) bool {
	return slices.Contains([]mib.Base{mib.Integer, mib.Gauge32, mib.Counter32, mib.Counter64, mib.TimeTicks}, o.Base)
}

func isEnum(o *mib.Object) bool { return isNumber(o) && len(o.Enum) > 0 }

func isFloat(o *mib.Object) bool {
	return slices.ContainsFunc(o.Types, func(name string) bool { return hasWord(name, "float double") })
}

// isCounter leaves out the conventions that use Counter64 only because SMI has no other number of 64 bits.
func isCounter(o *mib.Object) bool {
	borrowed := slices.ContainsFunc(o.Types, func(name string) bool { return hasWord(name, "gauge64 unsigned64 integer64 uint64 int64") })
	return (o.Base == mib.Counter32 || o.Base == mib.Counter64) && !borrowed && !isEnum(o)
}

// isSecret goes by the name. In a MIB, unlike in a web API, a text that is called a key is nearly always a secret.
// Many agents use the community as its own security name.
func isSecret(o *mib.Object) bool {
	if isNumber(o) {
		return !isEnum(o) && !o.IsIndex && endsWith(o.Name, "password passwd passcode")
	}
	name := strings.NewReplacer("tokenRing", "", "TokenRing", "").Replace(o.Name)
	isText := o.Base == mib.OctetString || o.Base == ""
	return isText && (protocols.SecretName(name) || strings.HasSuffix(name, "SecurityName") || !o.IsIndex && endsWith(name, "key comm"))
}

// isDisruptive reports whether a set should be confirmed, by the names of the object and of its values.
func isDisruptive(o *mib.Object) bool {
	const disruptive = "reboot restart reset reload shutdown off erase factory format delete clear upgrade"
	return isNumber(o) && hasWord(o.Name, disruptive) || slices.ContainsFunc(o.Enum, func(item mib.NamedNumber) bool {
		return !strings.EqualFold(item.Name, "off") && hasWord(item.Name, disruptive)
	})
}

// changesRarely reports whether a value is a setting or a fact about the device. A writable enumeration is often also a state.
func changesRarely(o *mib.Object) bool {
	return o.Writable && !isEnum(o) || o.Base == mib.ObjectID ||
		!isNumber(o) && hasWord(o.Name, "version revision rev serial model manufacturer vendor firmware ident descr description")
}
