package protocols

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

// TimeDisplay is the option of Measurement/Type that shows a number as a duration or a date, or "".
type TimeDisplay string

// The time displays. A duration or a time of day counts seconds, or with :minute or :hour after it those.
const (
	Duration  TimeDisplay = "time"
	TimeOfDay TimeDisplay = "timeofday"
	Date      TimeDisplay = "date"
	DateTime  TimeDisplay = "datetime" // :minute after it hides the seconds
)

const (
	secondsPerDay = 24 * 60 * 60
	lastUnixTime  = 253402300799 // the end of the year 9999

	// DataMiner counts a date in days from 1899-12-30, up to the year 9999. As Unix seconds those all lie in early 1970.
	lastOLEDate, unixEpochOLEDate = 2958465, 25569
)

// formatTime returns "" for a number that is no such time.
func (p *Param) formatTime(number float64) string {
	kind, unit, _ := strings.Cut(string(p.Display.Time), ":")
	isUnix := p.Extract != nil && p.Extract.Time != ""
	seconds := number * cmp.Or(map[string]float64{"minute": 60, "hour": 3600}[unit], 1)
	switch display := TimeDisplay(kind); {
	case math.Abs(number) > lastUnixTime:
		return ""
	case display == Date:
		return p.formatDate(number, isUnix, time.DateOnly, "")
	case display == DateTime && unit == "minute":
		return p.formatDate(number, isUnix, "2006-01-02 15:04", " MST")
	case display == DateTime:
		return p.formatDate(number, isUnix, time.DateTime, " MST")
	case isUnix:
		return p.formatDate(number, isUnix, time.TimeOnly, " MST")
	case display == TimeOfDay:
		return time.Unix(int64(seconds+1e-6), 0).UTC().Format(time.TimeOnly)
	}
	return formatDuration(seconds)
}

func (p *Param) formatDate(number float64, isUnix bool, layout, zoneLayout string) string {
	if !isUnix && number > 0 && number <= lastOLEDate { // such a date has no zone
		return time.Unix(int64(math.Round((number-unixEpochOLEDate)*secondsPerDay)), 0).UTC().Format(layout)
	}
	zone := time.UTC
	if isUnix && p.Extract.Zone != nil {
		zone = p.Extract.Zone
	}
	return time.Unix(int64(math.Floor(number)), 0).In(zone).Format(layout + zoneLayout)
}

// formatDuration drops parts of a second, and leading units that are 0.
func formatDuration(seconds float64) string {
	s := int64(math.Abs(seconds) + 1e-6) // 2.05 minutes are 122.99999999999999 seconds
	text := fmt.Sprintf("%02ds", s%60)
	if s >= 60 {
		text = fmt.Sprintf("%02dm %s", s/60%60, text)
	}
	if s >= 3600 {
		text = fmt.Sprintf("%02dh %s", s/3600%24, text)
	}
	if days := s / secondsPerDay; days == 1 {
		text = "1 day " + text
	} else if days > 1 {
		text = fmt.Sprintf("%d days %s", days, text)
	}
	if seconds < 0 && s > 0 {
		return "-" + text
	}
	return text
}
