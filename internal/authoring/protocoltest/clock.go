package protocoltest

import (
	"fmt"
	"time"
)

// Virtual time starts in the first year and only runs forward. Nanoseconds since 1970 overflow soon after the last.
const firstYear, lastYear = 2000, 2199

// clock returns when a test starts, or zero if the file does not say.
func (s *suite) clock(t *test) time.Time {
	given := t.Clock
	if given.text == "" {
		given = s.Clock
	}
	if given.text == "" {
		return time.Time{}
	}
	at, err := time.Parse(time.RFC3339, given.text)
	if year := at.UTC().Year(); err != nil || year < firstYear || year > lastYear {
		s.document.Report(given.Node, fmt.Sprintf("clock cannot be %q", given.text),
			fmt.Sprintf("write a time such as 2026-03-01T12:00:00Z, in the years %d to %d", firstYear, lastYear))
	}
	return at
}
