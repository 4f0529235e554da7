package recording

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// parseSnmprec reads OID|TYPE|VALUE. TYPE is the tag in decimal, then x if VALUE is hex or e if it has escapes, and
// then perhaps a colon and one of snmpsim's variation modules.
func parseSnmprec(line string) (pdu.Binding, error) {
	name, rest, _ := strings.Cut(strings.TrimSuffix(line, "\r"), "|")
	tag, text, ok := strings.Cut(rest, "|")
	if !ok {
		return pdu.Binding{}, errors.New("expected OID|TYPE|VALUE, such as 1.3.6.1.2.1.1.5.0|4|ird-1")
	}
	oid, err := pdu.ParseOID(strings.TrimSpace(name))
	if err != nil {
		return pdu.Binding{}, err
	}
	tag, module, varies := strings.Cut(tag, ":")
	digits := strings.TrimRight(tag, "xe")
	form := tag[len(digits):]
	if varies {
		form, text, err = firstValue(module, text)
		if err != nil {
			return pdu.Binding{}, err
		}
	}
	number, err := strconv.ParseUint(digits, 10, 8)
	if err != nil || number == 0 || len(form) > 1 {
		return pdu.Binding{}, fmt.Errorf("%.20q is not a type: use a number, such as 2 for an Integer or 4 for an OctetString", tag)
	}
	v, err := parseForm(pdu.Type(number), form, text)
	return pdu.Binding{Name: oid, Value: v}, err
}

func parseForm(t pdu.Type, form, text string) (pdu.Value, error) {
	switch form {
	case "x":
		return ParseHex(t, text)
	case "e":
		data, err := unescape(text)
		return pdu.Value{Type: t, Data: data}, err
	}
	return ParseValue(t, text)
}

// unescape reads the escapes of a Python string, such as \n and \x1b.
func unescape(text string) (string, error) {
	var out []byte
	for text != "" {
		switch {
		case text[0] != '\\':
			out, text = append(out, text[0]), text[1:]
		case strings.HasPrefix(text, `\'`) || strings.HasPrefix(text, `\"`):
			out, text = append(out, text[1]), text[2:]
		default:
			c, _, rest, err := strconv.UnquoteChar(text, 0)
			if err != nil || c > math.MaxUint8 {
				return "", fmt.Errorf("%.4s is not an escape", text)
			}
			out, text = append(out, byte(c)), rest
		}
	}
	return string(out), nil
}

// firstValue returns the value that a variation module starts with. The value then stays the same.
func firstValue(module, text string) (form, value string, err error) {
	options := map[string]string{}
	for option := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(option, "=")
		options[key] = value
	}
	if module == "numeric" {
		return "", cmp.Or(options["initial"], options["min"], "0"), nil
	}
	if value, ok := options["hexvalue"]; ok {
		return "x", value, nil
	}
	if value, ok := options["value"]; ok {
		return "", value, nil
	}
	return "", "", fmt.Errorf("snmpsim's variation module %.40q is not supported: give the line a plain value", module)
}

// Write writes bindings as a .snmprec file, in OID order. It leaves out those that are Absent. Of two with one name,
// the later counts.
func Write(to io.Writer, bindings []pdu.Binding) error {
	bindings = slices.Clone(bindings)
	slices.SortStableFunc(bindings, pdu.Binding.Compare)
	out := bufio.NewWriter(to)
	for i, b := range bindings {
		if b.Type.Absent() || i+1 < len(bindings) && bindings[i+1].Name == b.Name {
			continue
		}
		if text, ok := plainText(b.Value); ok {
			fmt.Fprintf(out, "%v|%d|%s\n", b.Name, b.Type, text)
		} else {
			fmt.Fprintf(out, "%v|%dx|%s\n", b.Name, b.Type, hex.EncodeToString([]byte(b.Data)))
		}
	}
	return out.Flush()
}

// plainText returns the text that ParseValue reads as v, if there is one.
func plainText(v pdu.Value) (string, bool) {
	switch {
	case v.Type == pdu.Integer:
		n, ok := v.Int64()
		return strconv.FormatInt(n, 10), ok
	case v.Type.Unsigned():
		n, ok := v.Uint64()
		return strconv.FormatUint(n, 10), ok && (v.Type == pdu.Counter64 || n <= math.MaxUint32)
	case v.Type == pdu.ObjectIdentifier:
		text := pdu.OID(v.Data).String()
		same, err := pdu.ParseOID(text)
		return text, err == nil && string(same) == v.Data
	case v.Type == pdu.IPAddress:
		ip, ok := netip.AddrFromSlice([]byte(v.Data))
		return ip.String(), ok && ip.Is4()
	case v.Type == pdu.OctetString:
		printable := !strings.ContainsFunc(v.Data, func(r rune) bool { return r < ' ' || r > '~' })
		return v.Data, printable && v.Data == strings.TrimSpace(v.Data) // snmpsim trims its lines
	}
	return "", v.Type == pdu.Null && v.Data == ""
}
