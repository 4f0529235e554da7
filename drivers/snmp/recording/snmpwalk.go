package recording

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

var (
	walkLine  = regexp.MustCompile(`^(\.?\d+|iso|ccitt)(\.\d+)+ =|^End of MIB`)
	wrongType = regexp.MustCompile(`^Wrong Type \(should be [^)]*\): `)

	// With MIBs, Net-SNMP prints up(1), 21.5 for 215, and units after a number.
	namedNumber = regexp.MustCompile(`^[\w-]*\((-?\d+)\)`)
	hexPairs    = regexp.MustCompile(`^([0-9A-F]{2}(\s+|$))*`)
	macAddress  = regexp.MustCompile(`^([0-9a-f]{1,2}:){5}[0-9a-f]{1,2}$`)
	dateAndTime = regexp.MustCompile(`^(\d+)-(\d+)-(\d+),(\d+):(\d+):(\d+)\.(\d+)(?:,([+-])(\d+):(\d+))?$`)
)

var walkNumbers = map[string]pdu.Type{
	"INTEGER": pdu.Integer, "Counter32": pdu.Counter32, "Gauge32": pdu.Gauge32, "Unsigned32": pdu.Gauge32,
	"Timeticks": pdu.TimeTicks, "Counter64": pdu.Counter64, "UInteger32": pdu.UInteger32,
}

// parseWalk reads OID = TYPE: VALUE, and the further lines of a long value.
func (l *lines) parseWalk(line string) (pdu.Binding, error) {
	if strings.HasPrefix(line, "End of MIB") {
		return pdu.Binding{Value: pdu.Value{Type: pdu.EndOfMibView}}, nil
	}
	name, text, ok := strings.Cut(line, " =")
	if !ok {
		return pdu.Binding{}, fmt.Errorf("expected a line of snmpwalk -On, such as .1.3.6.1.2.1.2.1.0 = INTEGER: 4, "+
			"or of a .snmprec file, and found %.60q", line)
	}
	oid, err := parseOID(strings.TrimSpace(name))
	if err != nil {
		return pdu.Binding{}, err
	}
	v, err := l.walkValue(wrongType.ReplaceAllString(strings.TrimPrefix(text, " "), ""))
	return pdu.Binding{Name: oid, Value: v}, err
}

func (l *lines) walkValue(text string) (pdu.Value, error) {
	if quoted, ok := strings.CutPrefix(strings.TrimPrefix(text, "STRING: "), `"`); ok {
		return l.quoted(quoted)
	}
	kind, first, _ := strings.Cut(strings.TrimSuffix(text, "\r"), ":")
	first = strings.TrimPrefix(first, " ")
	if t, ok := walkNumbers[kind]; ok {
		return ParseValue(t, plainNumber(first))
	}
	switch kind {
	case "STRING":
		return formatted(l.continued(first)), nil
	case "Hex-STRING":
		return ParseHex(pdu.OctetString, l.continued(first))
	case "BITS":
		return ParseHex(pdu.OctetString, hexPairs.FindString(l.continued(first)))
	case "OPAQUE":
		return ParseHex(pdu.Opaque, l.continued(first))
	case "Opaque":
		return opaqueNumber(first)
	case "OID":
		return ParseValue(pdu.ObjectIdentifier, first)
	case "IpAddress":
		return ParseValue(pdu.IPAddress, first)
	case "Network Address":
		return ParseHex(pdu.IPAddress, strings.ReplaceAll(first, ":", ""))
	case "NULL":
		return pdu.Value{Type: pdu.Null}, nil
	}
	if strings.HasPrefix(text, "No Such ") || strings.HasPrefix(text, "No more variables") {
		return pdu.Value{Type: pdu.NoSuchObject}, nil
	}
	if ticks, err := ParseValue(pdu.TimeTicks, text); err == nil { // as -Ot prints them
		return ticks, nil
	}
	return pdu.Value{}, fmt.Errorf("%.40q is not a type that snmpwalk prints: run it with -On and no other -O option", kind)
}

// quoted reads a string up to its closing quote, which may be on a later line.
func (l *lines) quoted(line string) (pdu.Value, error) {
	var out []byte
	for {
		for i := 0; i < len(line); i++ {
			switch {
			case line[i] == '\\' && i+1 < len(line):
				i++
			case line[i] == '"':
				return pdu.Octets(string(out)), nil
			}
			out = append(out, line[i])
		}
		if l.rest == "" {
			return pdu.Value{}, errors.New("the string has no closing quote")
		}
		out, line = append(out, '\n'), l.next()
	}
}

// continued returns a value with the lines that follow it, up to the next OID.
func (l *lines) continued(first string) string {
	parts := []string{first}
	for l.rest != "" && !walkLine.MatchString(l.peek()) {
		parts = append(parts, l.next())
	}
	return strings.TrimRight(strings.Join(parts, "\n"), "\r\n")
}

// plainNumber undoes what a MIB adds to a number.
func plainNumber(text string) string {
	if named := namedNumber.FindStringSubmatch(text); named != nil {
		return named[1]
	}
	number, _, _ := strings.Cut(text, " ")
	return strings.Replace(number, ".", "", 1)
}

// formatted reads a string without quotes, which Net-SNMP has formatted by a MIB's display hint. It undoes the two
// common hints that change the bytes.
func formatted(text string) pdu.Value {
	var data []byte
	if macAddress.MatchString(text) {
		for part := range strings.SplitSeq(text, ":") {
			n, _ := strconv.ParseUint(part, 16, 8) // the pattern has checked it
			data = append(data, byte(n))
		}
		return pdu.Octets(string(data))
	}
	date := dateAndTime.FindStringSubmatch(text)
	if date == nil {
		return pdu.Octets(text)
	}
	for i, part := range date[1:] {
		n, err := strconv.Atoi(part)
		switch {
		case i == 0:
			data = append(data, byte(n>>8), byte(n))
		case err != nil: // the sign of the time zone, or no time zone
			data = append(data, part...)
		default:
			data = append(data, byte(n))
		}
	}
	return pdu.Octets(string(data))
}

func opaqueNumber(text string) (pdu.Value, error) {
	kind, number, _ := strings.Cut(text, ": ")
	number, _, _ = strings.Cut(number, " ")
	f, err := strconv.ParseFloat(number, 64)
	switch kind {
	case "Float":
		return pdu.Float(float32(f)), notValid(pdu.Opaque, text, err)
	case "Double":
		return pdu.Double(f), notValid(pdu.Opaque, text, err)
	case "Int64":
		return ParseValue(pdu.Integer, number)
	}
	return ParseValue(pdu.Counter64, number)
}
