package protocoltest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
	"github.com/pollux-engine/pollux/drivers/snmp/simulator"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

type snmpSettings struct {
	config.Node
	config.SNMP
}

// oidValue is the value of one of the simulated agent's objects.
type oidValue struct {
	config.Node
	Type  string `json:"type"`
	Value string `json:"value"`
	Hex   string `json:"hex"`
}

// Shorthand lets a value be written without its type.
func (v *oidValue) Shorthand() *string { return &v.Value }

var snmpTypes = map[string]pdu.Type{
	"integer": pdu.Integer, "octetstring": pdu.OctetString, "oid": pdu.ObjectIdentifier, "ipaddress": pdu.IPAddress,
	"counter32": pdu.Counter32, "gauge32": pdu.Gauge32, "timeticks": pdu.TimeTicks, "counter64": pdu.Counter64, "opaque": pdu.Opaque,
}

// parse returns the value. Unless it names a type, it has the object's old one; a new object is an integer or text.
func (v oidValue) parse(old pdu.Type) (pdu.Value, error) {
	t, named := snmpTypes[strings.ToLower(v.Type)]
	switch {
	case named:
	case v.Type != "":
		return pdu.Value{}, fmt.Errorf("type cannot be %q", v.Type)
	case !old.Absent():
		t = old
	case v.YAML.ShortTag() == "!!int":
		t = pdu.Integer
	default:
		t = pdu.OctetString
	}
	switch {
	case v.Hex != "" && v.Value != "":
		return pdu.Value{}, errors.New("it has both value and hex")
	case v.Hex != "":
		return recording.ParseHex(t, strings.NewReplacer(".", "", ":", "").Replace(v.Hex))
	case t == pdu.Opaque:
		number, err := strconv.ParseFloat(v.Value, 64)
		if err != nil {
			return pdu.Value{}, fmt.Errorf("%q is not a number, as an Opaque must be", v.Value)
		}
		return pdu.Double(number), nil
	}
	return recording.ParseValue(t, v.Value)
}

func (s *suite) snmpSettings(t *test) snmp.Settings {
	given := cmp.Or(t.SNMP, s.SNMP)
	settings := given.ForDriver()
	withUser := settings
	withUser.User = cmp.Or(settings.User, "any") // a test needs none
	if err := withUser.Check(); err != nil {
		message, remedy, _ := strings.Cut(err.Error(), "; ")
		s.document.Report(given.Node, message, cmp.Or(remedy, "write snmp: as for an element"))
	}
	return settings
}

// isForAgent reports whether a reply is for the simulated SNMP agent, and not for the HTTP device.
func (s *suite) isForAgent(r reply) bool {
	if r.SNMP != "" || r.OIDs != nil || r.RowStatus != nil {
		return true
	}
	_, isPattern := simulator.ParsePattern(r.Request)
	return snmp.UsedBy(s.protocol) && (isPattern || len(s.protocol.Drivers) == 1 && r.HAR == "")
}

// agentReplies converts those of a list's replies that are for the agent, if there are any. It keeps view up to date
// with the agent's values, whose types later replies take over.
func (s *suite) agentReplies(list []reply, view *agent.View) []driver.Replies {
	list = slices.DeleteFunc(slices.Clone(list), func(r reply) bool { return !s.isForAgent(r) })
	if len(list) == 0 {
		return nil
	}
	if !snmp.UsedBy(s.protocol) {
		s.document.Report(list[0].Node, "protocol "+s.protocol.Name+" does not use SNMP", "give it HTTP replies")
	}
	var replies simulator.Replies
	for _, r := range list {
		replies.Recorded.Add(s.snmpRecording(r)...)
	}
	recorded := replies.Apply(*view)
	for _, r := range list {
		s.addOIDs(&replies, r.OIDs, recorded)
		for _, column := range r.RowStatus {
			replies.RowStatus.AddName(s.oid(column.text, column.Node))
		}
		s.addRule(&replies, r)
	}
	*view = replies.Apply(*view)
	return []driver.Replies{replies.Encode()}
}

func (s *suite) snmpRecording(r reply) (bindings []pdu.Binding) {
	if r.SNMP == "" {
		return nil
	}
	data, err := s.read(r.SNMP)
	if err == nil {
		bindings, err = recording.Read(s.beside(r.SNMP), bytes.NewReader(data))
	}
	if err != nil {
		s.document.Report(r.Node, err.Error(), "give the path of a .snmprec file or of the output of snmpwalk -On, relative to this file")
	}
	return bindings
}

func (s *suite) oid(text string, at config.Node) pdu.OID {
	oid, err := pdu.ParseOID(text)
	if err != nil {
		s.document.Report(at, err.Error(), "write it in numbers, as in 1.3.6.1.2.1.1.5.0")
	}
	return oid
}

func (s *suite) addOIDs(replies *simulator.Replies, values map[string]oidValue, old agent.View) {
	for _, text := range slices.Sorted(maps.Keys(values)) {
		given := values[text]
		name := s.oid(text, given.Node)
		if given.IsNull() {
			replies.Removed.AddName(name)
			continue
		}
		v, err := given.parse(old.Value(name).Type)
		if err != nil {
			s.document.Report(given.Node, text+": "+err.Error(),
				"write a value, or {type: TYPE, value: VALUE} with one of "+strings.Join(slices.Sorted(maps.Keys(snmpTypes)), ", "))
		}
		replies.Written.Add(pdu.Binding{Name: name, Value: v})
	}
}

func (s *suite) addRule(replies *simulator.Replies, r reply) {
	if r.Containing != "" || r.Status != 0 || r.Headers != nil || r.Body != "" || r.File != "" || r.HAR != "" {
		s.document.Report(r.Node, "an SNMP reply has a key that is only for HTTP", "use snmp, oids, row_status, or request with fault or delay")
		return
	}
	if r.Request == "" && r.Fault.text == "" && r.Delay == 0 {
		return
	}
	pattern, ok := simulator.ParsePattern(cmp.Or(r.Request, simulator.AnyRequest))
	if !ok {
		s.document.Report(r.Node, fmt.Sprintf("request cannot be %q", r.Request), snmpPatternRemedy)
	}
	fault, ok := simulator.ParseFault(r.Fault.text)
	if !ok {
		s.document.Report(r.Fault.Node, fmt.Sprintf("fault cannot be %q", r.Fault.text), "write none, "+simulator.Faults)
	}
	replies.Rules = append(replies.Rules, simulator.Rule{Request: pattern, Fault: fault, Delay: time.Duration(r.Delay)})
}

const snmpPatternRemedy = "write Get, GetNext, GetBulk, Set, or SNMP for any, and perhaps an OID, as in Set 1.3.6.1.2.1.1.5.0"

// checkPattern reports an expected request that none of the protocol's drivers could send.
func (s *suite) checkPattern(written string, at config.Node) {
	_, isSNMP := simulator.ParsePattern(written)
	switch {
	case !snmp.UsedBy(s.protocol) || !isSNMP && len(s.protocol.Drivers) > 1:
		s.pattern(written, at)
	case !isSNMP:
		s.document.Report(at, fmt.Sprintf("request cannot be %q", written), snmpPatternRemedy)
	}
}

func matchesSNMP(written string, r driver.Request) bool {
	pattern, ok := simulator.ParsePattern(written)
	return ok && pattern.Matches(r)
}

// seenSets returns the SNMP Sets among the step's requests.
func (c *checker) seenSets() []driver.Request {
	return slices.DeleteFunc(slices.Clone(c.seen.Requests), func(r driver.Request) bool { return !matchesSNMP(pdu.Set.String(), r) })
}
