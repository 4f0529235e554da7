package protocols

import (
	"fmt"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/internal/lib/markup"
)

// extractNumbers reads the attributes of an Extract that say how the device writes a number.
func (l extractLoader) extractNumbers(p *Param, n *markup.Node) {
	e := p.Extract
	if mark := n.Attr("decimal").Value(); mark != "" {
		e.Decimal = mark[0]
	}
	e.Time = n.Attr("time").Value()
	switch strings.ToLower(e.Time) {
	case "", rfc3339, unixSeconds, unixMillis:
		e.Time = strings.ToLower(e.Time)
	default:
		if !isTimeLayout(e.Time) {
			l.BadValue(n.Attr("time"), e.Time, "write rfc3339, unix, unix_ms, or how the device would write 2006-01-02 15:04:05 -0700, with the whole date")
		}
	}
	if name := n.Attr("zone").Value(); name != "" {
		var err error
		e.Zone, err = time.LoadLocation(name)
		if err != nil || name == "Local" {
			l.BadValue(n.Attr("zone"), name, "write UTC, or a name such as Europe/Berlin")
		}
	}
	if message, remedy := numberError(p, n); message != "" {
		l.Fail(n, CodeExtract, "<Extract> "+message, remedy)
	}
}

func numberError(p *Param, n *markup.Node) (message, remedy string) {
	const makeDouble = "make its Interprete/Type double"
	e, wraps := p.Extract, n.Attr("wrap").Value() != ""
	switch {
	case wraps && p.Rate == nil:
		return "has wrap, which is for rates", `add rate="true", or remove it`
	case wraps && len(p.Sequence) > 0:
		return "has wrap, but the Sequence changes the counter before the rate", "keep only factor and div with numbers in the Sequence"
	case e.Zone != nil && e.Time == "":
		return "has zone, which is for times", "add time, or remove it"
	case p.Type == Array && (e.Time != "" || e.Decimal != 0):
		return "of a table selects rows, which have no time or decimal", "move that attribute to a column"
	case e.Time != "" && e.Decimal != 0:
		return "has both time and decimal", "remove decimal"
	case e.Time != "" && !p.Numeric:
		return fmt.Sprintf("gives a time in Unix seconds, but %s is text", p.Label()), makeDouble
	case e.Decimal != 0 && !p.Numeric:
		return fmt.Sprintf("has decimal, but %s is text", p.Label()), makeDouble
	}
	return "", ""
}

// timeDisplay reads the options of a Measurement/Type.
func timeDisplay(n *markup.Node) TimeDisplay {
	for _, display := range [...]TimeDisplay{DateTime, Date, Duration} {
		unit, ok := option(n, string(display))
		if !ok {
			continue
		}
		if display == Duration && hasOption(n, string(TimeOfDay)) {
			display = TimeOfDay
		}
		if unit != "" {
			display += TimeDisplay(":" + strings.ToLower(unit))
		}
		return display
	}
	return ""
}
