// Package charset turns the bytes of an HTTP body into UTF-8.
package charset

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// Decode turns a device's bytes into UTF-8: by their BOM, the charset of contentType or their XML declaration,
// else as UTF-8, else as Windows-1252. NULs at the end are dropped.
func Decode(data, contentType string) string {
	charset, data := cutBOM(data)
	if charset == "" {
		charset = plausibleCharset(attribute(contentType, "charset"), data)
	}
	if charset == "" {
		charset = xmlCharset(data)
	}
	return strings.TrimRight(decodeAs(data, charset), "\x00")
}

func cutBOM(data string) (charset, rest string) {
	switch {
	case strings.HasPrefix(data, "\xef\xbb\xbf"):
		return "utf-8", data[3:]
	case strings.HasPrefix(data, "\xff\xfe"):
		return "utf-16le", data[2:]
	case strings.HasPrefix(data, "\xfe\xff"):
		return "utf-16be", data[2:]
	}
	return "", data
}

func xmlCharset(data string) string {
	switch {
	case strings.HasPrefix(data, "<\x00?\x00"):
		return "utf-16le"
	case strings.HasPrefix(data, "\x00<\x00?"):
		return "utf-16be"
	}
	start := strings.TrimSpace(data[:min(len(data), 256)])
	if !strings.HasPrefix(start, "<?xml") {
		return ""
	}
	declaration, _, _ := strings.Cut(start, "?>")
	return plausibleCharset(attribute(declaration, "encoding"), data)
}

// attribute finds name=value, quoted or not, in a Content-Type or an XML declaration.
func attribute(text, name string) string {
	for {
		before, after, ok := strings.Cut(text, "=")
		if !ok {
			return ""
		}
		before = strings.TrimSpace(before)
		if strings.EqualFold(before[max(0, len(before)-len(name)):], name) {
			value := strings.TrimLeft(after, ` "'`)
			if end := strings.IndexAny(value, ` "';,`); end >= 0 {
				return value[:end]
			}
			return value
		}
		text = after
	}
}

// plausibleCharset returns the standard name of a charset, or "" if it is unknown or data cannot be in it.
func plausibleCharset(label, data string) string {
	switch {
	case label == "" || strings.EqualFold(label, "us-ascii"):
		return ""
	case strings.EqualFold(label, "utf-8"):
		return "utf-8"
	}
	e, err := htmlindex.Get(label)
	if err != nil || e == encoding.Replacement {
		return ""
	}
	name, _ := htmlindex.Name(e)
	if strings.HasPrefix(name, "utf-16") && !strings.Contains(strings.TrimRight(data, "\x00"), "\x00") && utf8.ValidString(data) {
		return "" // .NET's StringWriter declares UTF-16 whatever is sent
	}
	return name
}

func decodeAs(data, charset string) string {
	switch {
	case (charset == "" || charset == "utf-8") && utf8.ValidString(data):
		return data
	case charset == "utf-8":
		return repairUTF8(data)
	case charset == "":
		charset = "windows-1252"
	}
	// The name came from the same index, and its decoders replace what they cannot read.
	e, _ := htmlindex.Get(charset)
	if _, singleByte := e.(*charmap.Charmap); singleByte && isASCII(data) {
		return data
	}
	text, _ := e.NewDecoder().String(data)
	return text
}

func isASCII(data string) bool {
	for i := range len(data) {
		if data[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// repairUTF8 reads as Windows-1252 the bytes that are not the UTF-8 they were declared to be.
func repairUTF8(data string) string {
	var text strings.Builder
	text.Grow(len(data) + len(data)/8)
	for data != "" {
		r, size := utf8.DecodeRuneInString(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String()
}
