// Package recording reads and writes a device's values as text: snmpsim's .snmprec files, and what `snmpwalk -On` prints.
package recording

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// MaxSize is the size of the largest recording, in bytes.
const MaxSize = 256 << 20

var snmprecLine = regexp.MustCompile(`^\.?[0-9.]+\|`)

var recordingStart = regexp.MustCompile(`^\s*(#.*\n\s*)*((\.?\d+|iso)(\.\d+)+ ?[|=]|[\w-]+::\S+ =)`)

// StartsLikeOne reports whether a file that starts with these bytes is meant to be a recording.
func StartsLikeOne(start []byte) bool {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), start) // the last character may be cut
	return recordingStart.Match(text)
}

// Read returns the bindings of a recording, in the file's order. It tells the format from the content. Errors start
// with name and the line's number.
func Read(name string, in io.Reader) ([]pdu.Binding, error) {
	// PowerShell's > writes UTF-16.
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > MaxSize {
		return nil, fmt.Errorf("%s: a recording may have at most %d MB", name, MaxSize>>20)
	}
	lines := newLines(string(data))
	var bindings []pdu.Binding
	var parse func(string) (pdu.Binding, error)
	for lines.rest != "" {
		line := lines.next()
		if text := strings.TrimSpace(line); text == "" || text[0] == '#' {
			continue
		}
		if parse == nil {
			parse = lines.parseWalk
			if snmprecLine.MatchString(strings.TrimSpace(line)) {
				parse = parseSnmprec
			}
		}
		number := lines.number
		b, err := parse(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		if !b.Type.Absent() {
			bindings = append(bindings, b)
		}
	}
	if len(bindings) == 0 {
		return nil, fmt.Errorf("%s: it holds no values", name)
	}
	return bindings, nil
}

// lines reads a file line by line.
type lines struct {
	rest   string
	number int // of the line that next has returned
}

// newLines changes CRLF or CR to LF only if the whole file has it, because a device's own text may hold them.
func newLines(text string) *lines {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	} else if strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return &lines{rest: text}
}

func (l *lines) next() (line string) {
	line, l.rest, _ = strings.Cut(l.rest, "\n")
	l.number++
	return line
}

func (l *lines) peek() string {
	line, _, _ := strings.Cut(l.rest, "\n")
	return line
}

// ParseValue reads the plain text of a value.
func ParseValue(t pdu.Type, text string) (pdu.Value, error) {
	trimmed := strings.TrimSpace(text)
	switch {
	case t == pdu.Integer:
		n, err := strconv.ParseInt(trimmed, 10, 64)
		return pdu.Int(n), notValid(t, text, err)
	case t.Unsigned():
		n, err := strconv.ParseUint(trimmed, 10, 64)
		if err == nil && t != pdu.Counter64 && n > math.MaxUint32 {
			err = strconv.ErrRange
		}
		return pdu.Uint(t, n), notValid(t, text, err)
	case t == pdu.ObjectIdentifier:
		oid, err := parseOID(trimmed)
		return oid.Value(), err
	case t == pdu.IPAddress && len(text) != 4: // snmpsim writes the four bytes themselves if they are printable
		ip, err := netip.ParseAddr(trimmed)
		return pdu.Value{Type: t, Data: string(ip.AsSlice())}, notValid(t, text, err)
	case t == pdu.Null || t.Absent():
		return pdu.Value{Type: t}, nil
	}
	return pdu.Value{Type: t, Data: text}, nil
}

func notValid(t pdu.Type, text string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%.60q is not a valid %v", text, t)
}

// parseOID also reads the names that Net-SNMP prints for the first number when it has no MIBs.
func parseOID(text string) (pdu.OID, error) {
	if rest, ok := strings.CutPrefix(text, "iso."); ok {
		text = "1." + rest
	} else if rest, ok := strings.CutPrefix(text, "ccitt."); ok {
		text = "0." + rest
	}
	if strings.Contains(text, "::") {
		return "", fmt.Errorf("%.100q is a name, not a numeric OID: run snmpwalk with -On", text)
	}
	return pdu.ParseOID(text)
}

// ParseHex reads the bytes of a value from pairs of hex digits, with or without spaces.
func ParseHex(t pdu.Type, text string) (pdu.Value, error) {
	data, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		return pdu.Value{}, errors.New("the value is not pairs of hex digits")
	}
	return pdu.Value{Type: t, Data: string(data)}, nil
}
