package survey

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Why a field is left as text.
const (
	noValueReason = "The reply has no value to tell the type from. For a number, make it double."
	commaReason   = `The mark could be a decimal one, or one between thousands. For a number, make the type double, and give the Extract decimal="," or decimal=".".`
	zoneReason    = "The time has no offset from UTC. For a time, make the type double, and give the Extract time and zone."
)

// UnmaskedError refuses a reply in which secrets have not been masked.
type UnmaskedError struct {
	Secrets map[string][]string // by the name that they stand under
}

func (e *UnmaskedError) Error() string {
	return fmt.Sprintf("the field %.60q is named like a secret, but cannot be masked; save the reply in a file without its value",
		slices.Min(slices.Collect(maps.Keys(e.Secrets))))
}

// texts returns the samples that are not blank, trimmed, in the order of the rows.
func (f *Field) texts() (texts []string) {
	for _, row := range slices.Sorted(maps.Keys(f.samples)) {
		if text := strings.TrimSpace(f.samples[row].String()); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// inferType chooses the narrowest type that loses nothing of any sample. It returns the secrets that are not masked.
func (f *Field) inferType() (unmasked []string) {
	name, texts := f.steps.lastName(), f.texts()
	secret := protocols.SecretName(name)
	if secret {
		texts = slices.DeleteFunc(texts, func(text string) bool { return text == "{}" || text == "[]" })
	}
	switch {
	case len(texts) > 0 && every(texts, isBoolean):
		f.Type = Boolean
	case secret && len(texts) > 0 && protocols.MeasureName(name) && every(texts, isNumber):
		f.Type = Number
	case secret:
		f.Type = Secret
		return slices.DeleteFunc(texts, func(text string) bool {
			return text == mask.Hidden || isBoolean(text) || protocols.MeasureName(name) && isNumber(text)
		})
	case slices.Contains(texts, mask.Hidden):
		f.Type = Secret
	case len(texts) == 0:
		f.TextReason = noValueReason
	case f.inferTime(texts), f.inferNumber():
		f.Type = Number
	}
	return nil
}

// isPadded reports whether some sample has white space round it.
func (f *Field) isPadded() bool {
	for _, v := range f.samples {
		if v.Kind() == value.KindText && strings.TrimSpace(v.String()) != v.String() {
			return true
		}
	}
	return false
}

// keepText undoes what made the field a number.
func (f *Field) keepText() { f.Type, f.Unit, f.Decimal, f.Time = Text, "", "", "" }

func every(texts []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !holds(text) })
}

func isBoolean(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

func lastWord(name string) string {
	if words := split(name); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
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
