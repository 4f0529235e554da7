package protocols

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/protocols/decimal"
	"github.com/pollux-engine/pollux/protocols/value"
)

// The values of Extract.Time that are not layouts.
const (
	rfc3339     = "rfc3339"
	unixSeconds = "unix"
	unixMillis  = "unix_ms"
)

// readTime returns Unix seconds. Its error completes a sentence that starts with the value.
func (e *Extract) readTime(v value.Value) (value.Value, error) {
	switch text := strings.TrimSpace(v.String()); e.Time {
	case unixSeconds, unixMillis:
		number, ok := v.ToNumber()
		if !ok {
			return number, value.ErrNoNumber
		}
		if e.Time == unixMillis {
			number = decimal.Div(number, value.Int(1000))
		}
		return number, nil
	case rfc3339:
		return e.readRFC3339(strings.ToUpper(strings.Replace(text, " ", "T", 1)))
	default:
		t, err := time.ParseInLocation(e.Time, text, cmp.Or(e.Zone, time.UTC))
		if err != nil {
			return value.Value{}, fmt.Errorf("is not a time like %s", e.Time)
		}
		return e.seconds(t, e.Time, text)
	}
}

func (e *Extract) readRFC3339(text string) (value.Value, error) {
	const local = "2006-01-02T15:04:05"
	for _, layout := range [...]string{time.RFC3339, local + "Z0700", local + "Z07", local} {
		switch t, err := time.ParseInLocation(layout, text, cmp.Or(e.Zone, time.UTC)); {
		case err == nil && layout == local && e.Zone == nil:
			return value.Value{}, errors.New(`has no offset from UTC; give the Extract a zone, such as zone="UTC"`)
		case err == nil:
			return e.seconds(t, layout, text)
		}
	}
	return value.Value{}, errors.New("is not a time like 2006-01-02T15:04:05+07:00")
}

// seconds refuses a time for which package time has had to guess.
func (e *Extract) seconds(t time.Time, layout, text string) (value.Value, error) {
	name, offset := t.Zone()
	if t.Location() != e.Zone && offset == 0 && name != "" && name != "UTC" && name != "GMT" && !strings.Contains(layout, "07") {
		return value.Value{}, errors.New(`has a zone's name that is not known; give the Extract its zone, such as zone="Europe/Berlin"`)
	}
	if e.Zone != nil && !strings.Contains(layout, "MST") {
		if written, _ := time.Parse(layout, text); written.Hour() != t.Hour() || written.Minute() != t.Minute() {
			return value.Value{}, fmt.Errorf("never comes in %s, since the clocks go forward", e.Zone)
		}
	}
	for _, other := range [...]time.Time{t.Add(-time.Hour), t.Add(time.Hour)} {
		if other.Hour() == t.Hour() && other.Format(layout) == t.Format(layout) {
			return value.Value{}, fmt.Errorf("comes twice in %s, since the clocks go back", e.Zone)
		}
	}
	return decimal.Add(value.Int(t.Unix()), value.Decimal(int64(t.Nanosecond()/1e6), 3)), nil
}

// isTimeLayout reports whether a layout has at least a whole date.
func isTimeLayout(layout string) bool {
	sample := time.Date(2019, 11, 23, 0, 0, 0, 0, time.UTC)
	t, err := time.Parse(layout, sample.Format(layout))
	return err == nil && t.Equal(sample)
}
