package terminal

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// WriteJSON writes content as one line of JSON, with <, > and & as they are and every control character escaped.
func WriteJSON(w io.Writer, content any) error { return writeJSON(w, content, "") }

// WriteIndentedJSON is WriteJSON with a line for each member.
func WriteIndentedJSON(w io.Writer, content any) error { return writeJSON(w, content, "  ") }

// markup undoes the escapes for HTML. SetEscapeHTML would leave those that come from a MarshalJSON method or a server.
var markup = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

func writeJSON(w io.Writer, content any, indent string) error {
	var encoded, safe strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(content); err != nil {
		return err
	}
	for _, r := range markup.Replace(encoded.String()) {
		if r >= unicode.MaxASCII && isControl(r) { // JSON allows these in a string
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, safe.String())
	return err
}
