package survey

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// KeySeparator stands between the parts of a key.
const KeySeparator = "/"

const (
	maxKeyParts  = 3
	maxKeyLength = 200

	// Lower ranks are names that identify a row by themselves, the best first.
	keyPart = 100 // a name such as cardId, which may need others beside it
	noKey   = 101
)

func keyRank(name string) int {
	identifiers := []string{
		"id", "uuid", "guid", "key", "index", "idx", "name", "number", "nr", "no", "serial", "mac",
		"mount", "path", "host", "interface", "device", "slot", "port", "channel", "address", "label",
	}
	words := split(name)
	if len(words) == 0 {
		return noKey
	}
	last := words[len(words)-1]
	switch rank := slices.Index(identifiers, last); {
	case rank >= 0 && len(words) == 1:
		return rank
	case rank >= 0 || strings.HasSuffix(last, "name"):
		return keyPart
	}
	return noKey
}

// chooseKey prefers fields that are named like identifiers. A reading that happens to differ in every row is not used,
// since the rows would lose their alarms and trends when it changes. If no field qualifies, the key is the row's
// position.
func (t *Table) chooseKey() {
	if !t.keyed {
		for _, key := range t.keyCandidates() {
			t.key = key
			if t.tryKey() {
				t.putKeyFirst()
				return
			}
		}
	}
	t.key = nil
	t.tryKey()
	t.putKeyFirst()
}

func (t *Table) keyCandidates() (keys [][]*Field) {
	rank := func(f *Field) int {
		if len(f.steps.names()) > 1 {
			return max(keyRank(f.steps.lastName()), keyPart)
		}
		return keyRank(f.steps.lastName())
	}
	var parts []*Field
	for _, f := range t.Columns {
		if rank(f) != noKey && t.canKey(f) {
			parts = append(parts, f)
		}
	}
	for _, f := range slices.SortedStableFunc(slices.Values(parts), func(a, b *Field) int { return rank(a) - rank(b) }) {
		if rank(f) < keyPart {
			keys = append(keys, []*Field{f})
		}
	}
	for count := range min(len(parts), maxKeyParts) {
		keys = append(keys, parts[:count+1])
	}
	for _, f := range t.labelColumns() {
		if t.canKey(f) {
			keys = append(keys, []*Field{f})
		}
	}
	if len(t.Columns) > 1 && len(t.rows) > 1 {
		if first := t.Columns[0]; first.Type == Text && t.canKey(first) && !namesReading(first.steps.lastName()) {
			keys = append(keys, []*Field{first})
		}
	}
	return keys
}

// valueColumn returns the column that holds the readings of a list of labels and values, or nil.
func (t *Table) valueColumn() *Field {
	for _, f := range t.Columns {
		name := f.steps.lastName()
		if name == "" && len(f.steps) > 0 || slices.Contains([]string{"value", "val", "v", "reading", "wert"}, lastWord(name)) {
			return f
		}
	}
	return nil
}

// labelColumns returns the columns that may say what each row's value is, as in {"value_type": "dust", "value": "6.0"}.
// Those that are named so come first.
func (t *Table) labelColumns() []*Field {
	var named, others []*Field
	values := t.valueColumn()
	for _, f := range t.Columns {
		switch word := lastWord(f.steps.lastName()); {
		case values == nil || f == values || f.Type != Text || f.TextReason != "" || word == "unit" || word == "units":
		case slices.Contains([]string{"type", "kind", "param", "parameter", "metric", "sensor", "tag", "field", "property", "item", "setting", "k", "n"}, word):
			named = append(named, f)
		case len(t.rows) > 1 && !namesReading(f.steps.lastName()):
			others = append(others, f)
		}
	}
	return append(named, others...)
}

// findLabelledSecrets reports the values of a list of labels and values whose label is a secret name.
func (w *walker) findLabelledSecrets(t *Table) {
	values := t.valueColumn()
	if values == nil && w.Format == protocols.HTML && len(t.Columns) == 2 {
		values = t.Columns[1]
	}
	for _, f := range t.Columns {
		for i := 0; values != nil && f != values && f.Type == Text && i < len(t.rows); i++ {
			label, text := f.samples[i].String(), strings.TrimSpace(values.samples[i].String())
			if isLabel(label) && protocols.SecretName(label) && text != "" && text != mask.Hidden && !isBoolean(text) &&
				(!protocols.MeasureName(label) || !isNumber(text)) {
				w.unmasked[label] = append(w.unmasked[label], text)
			}
		}
	}
}

func namesReading(name string) bool {
	return slices.ContainsFunc(split(name), func(word string) bool {
		return slices.Contains([]string{"state", "status", "value", "type", "mode", "severity", "level", "message", "time", "timestamp", "date"}, word)
	})
}

// canKey reports whether every row has a short, plain value. A semicolon in a path would end it when it is joined.
func (t *Table) canKey(f *Field) bool {
	if f.Type == Secret || f.Type == Boolean || f.Time+f.Unit != "" || f.Padded || len(f.samples) < len(t.rows) || strings.Contains(joinSteps(f.steps, ""), ";") {
		return false
	}
	for _, v := range f.samples {
		text := v.String()
		if text == "" || len(text) > maxKeyLength || v.Kind() == value.KindFloat || text[0] == '{' || text[0] == '[' ||
			strings.Contains(text, mask.Hidden) || f.Type == Number && len(t.rows) == 1 && strings.ContainsAny(text, ".,") {
			return false
		}
	}
	return true
}

// tryKey fills Keys, and reports whether they all differ.
func (t *Table) tryKey() bool {
	seen := make(map[string]bool, len(t.rows))
	t.Keys = t.Keys[:0]
	for i, r := range t.rows {
		var parts []string
		if t.outer != nil {
			parts = append(parts, t.outer.Keys[r.outer])
		}
		for _, f := range t.key {
			parts = append(parts, f.samples[i].String())
		}
		if t.key == nil {
			parts = append(parts, r.position)
		}
		key := strings.Join(parts, KeySeparator)
		t.Keys, seen[key] = append(t.Keys, key), true
	}
	return len(seen) == len(t.rows)
}

// hasPlainKey reports whether one of the reply's fields is the whole key.
func (t *Table) hasPlainKey() bool { return len(t.key) == 1 && t.outer == nil }

// putKeyFirst adds a column for the key, unless a field is the key.
func (t *Table) putKeyFirst() {
	key := &Field{steps: path{{name: "key"}}, samples: make(map[int]value.Value, len(t.Keys))}
	if t.hasPlainKey() {
		key = t.key[0]
		key.keepText()
		key.TextReason = ""
		t.Columns = slices.DeleteFunc(t.Columns, func(f *Field) bool { return f == key })
	}
	for i, text := range t.Keys {
		key.samples[i] = value.Text(text)
	}
	t.Columns = slices.Insert(t.Columns, 0, key)
}
