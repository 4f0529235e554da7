package protocoltest

import (
	"fmt"
	"time"
)

// The range of years for a test's clock. Virtual time starts in 2000 and only runs forward, and nanoseconds since 1970
// overflow an int64 in 2262.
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
