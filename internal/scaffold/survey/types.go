package survey

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/engine/stream/mask"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// numberText leaves out what only looks like a number: 007, a telephone's +32123456, or a hash such as 12e45.
var numberText = regexp.MustCompile(`^(?:-?(?:0|[1-9]\d*)|\+(?:0|[1-9]\d{0,3})|[+-]?(?:0|[1-9]\d*)?\.\d+(?:[eE][+-]?\d{1,2})?)$`)

// inferType chooses the narrowest type that loses nothing of any sample. It refuses a secret that is still legible.
func (f *Field) inferType() error {
	name := f.steps.lastName()
	var given, booleans, numbers, hidden int
	labelled := namesText(name)
	for _, v := range f.samples {
		text := strings.TrimSpace(v.String())
		f.Padded = f.Padded || text != v.String()
		switch {
		case text == "" || protocols.SecretName(name) && (text == "{}" || text == "[]"):
			continue
		case text == mask.Hidden:
			hidden++
		case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
			booleans++
		case v.IsNumber() || !labelled && isNumber(text):
			numbers++
		}
		given++
	}
	switch {
	case given > 0 && booleans == given:
		f.Type = Boolean
	case protocols.SecretName(name) && hidden+booleans < given:
		return fmt.Errorf("the field %.60q is named like a secret, but cannot be masked; save the reply in a file without its value", name)
	case protocols.SecretName(name) || hidden > 0:
		f.Type = Secret
	case given > 0 && numbers == given:
		f.Type = Number
	}
	f.Padded = f.Padded && f.Type == Text
	return nil
}

// isNumber is false for a whole number that would lose digits.
func isNumber(text string) bool {
	if !numberText.MatchString(text) {
		return false
	}
	v, ok := value.ParseNumber(text)
	return ok && (v.Kind() != value.KindFloat || strings.Contains(text, "."))
}

// namesText reports whether digits under that name are a label: version 3.10 is not 3.1.
func namesText(name string) bool {
	labels := []string{
		"version", "ver", "revision", "rev", "firmware", "fw", "release", "build", "serial", "sn", "model",
		"id", "uuid", "guid", "name", "label", "hash", "mac", "imei", "iccid", "phone", "zip", "postcode",
	}
	words := split(name)
	if last := len(words) - 1; last > 0 && slices.Contains([]string{"number", "no", "nr"}, words[last]) {
		words = words[:last]
	}
	last := words[max(len(words)-1, 0):]
	return len(last) > 0 && (slices.Contains(labels, last[0]) || strings.HasSuffix(last[0], "version") || last[0] == "serialnumber")
}
