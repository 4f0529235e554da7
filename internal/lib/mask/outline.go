package mask

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
)

var (
	jsonScalar   = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?|-?\d[\d.eE+-]*`)
	xmlAttribute = regexp.MustCompile(`([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')`)
)

// Outline hides a text that is secret as a whole. Of a JSON or XML document it keeps the names and the structure,
// so that a recorded login can still be read by the protocol that replays it.
func Outline(text string) string {
	switch start := strings.TrimSpace(text); {
	case strings.HasPrefix(start, "<"):
		return outlineXML(start)
	case !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") || !json.Valid([]byte(text)):
		return Hidden
	}
	return jsonScalar.ReplaceAllStringFunc(text, func(scalar string) string {
		if strings.HasSuffix(scalar, ":") {
			return scalar
		}
		return `"` + Hidden + `"`
	})
}

func outlineXML(text string) string {
	var outline strings.Builder
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // it is UTF-8 by now
	for {
		from := decoder.InputOffset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && outline.Len() > 0 {
			return outline.String()
		} else if err != nil {
			return Hidden
		}
		switch written := text[from:decoder.InputOffset()]; token.(type) {
		case xml.StartElement, xml.EndElement:
			outline.WriteString(xmlAttribute.ReplaceAllStringFunc(written, hideAttribute))
		case xml.CharData:
			if strings.TrimSpace(written) != "" {
				written = Hidden
			}
			outline.WriteString(written)
		}
	}
}

func hideAttribute(attribute string) string {
	name, _, _ := strings.Cut(attribute, "=")
	if strings.HasPrefix(name, "xmlns") {
		return attribute
	}
	return name + `="` + Hidden + `"`
}
