package snmp

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// instanceFilter selects the rows of a subtable. The zero value takes all rows.
type instanceFilter struct {
	exact   []pdu.Instance // in order; if there are any, the other fields are empty
	prefix  pdu.Instance   // that all the rows' instances start with
	pattern []string       // their first numbers, where * is any; nil if the prefix says it all
}

// parseFilter reads the start of an instance, such as 1.2 or *.1, or whole instances between commas.
func parseFilter(text string) (f instanceFilter, ok bool) {
	text = strings.Join(strings.Fields(text), "")
	if text == "" {
		return f, true
	}
	if strings.Contains(text, ",") {
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
			instance, err := pdu.ParseInstance(part)
			if err != nil {
				return f, false
			}
			f.exact = append(f.exact, instance)
		}
		slices.SortFunc(f.exact, pdu.Instance.Compare)
		f.exact = slices.Compact(f.exact)
		return f, len(f.exact) > 0
	}
	numbers := strings.Split(text, ".")
	for i, number := range numbers {
		instance, err := pdu.ParseInstance(number)
		switch {
		case number == "*":
			f.pattern = numbers
		case err != nil:
			return f, false
		case f.pattern == nil:
			f.prefix += instance
		}
		if err == nil {
			numbers[i] = instance.String()
		}
	}
	return f, true
}

func (f *instanceFilter) accepts(instance pdu.Instance) bool {
	if f.pattern == nil {
		return true
	}
	numbers := strings.Split(instance.String(), ".")
	return len(numbers) >= len(f.pattern) &&
		slices.EqualFunc(f.pattern, numbers[:len(f.pattern)], func(want, got string) bool { return want == "*" || want == got })
}
