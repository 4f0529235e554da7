package driver

import (
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Alarm is a device's own report that something is wrong, or is well again.
type Alarm struct {
	Param    *protocols.Param // that it is listed under
	Severity Severity
	Level    value.Value // with ByLimits
	Text     string      // may hold anything: it is masked and cut before it is kept

	// Link identifies, within the element, the active alarm that this one updates or clears. If there is none, a new
	// one is raised. NextLink identifies that alarm from now on; it is usually the same. Neither may be empty.
	Link, NextLink string

	IgnoreSingleClear bool // a Normal one that clears nothing is not even recorded
}

// Severity says how bad an Alarm is.
type Severity string

// The severities.
const (
	Normal      Severity = "normal" // it clears the alarm
	Warning     Severity = "warning"
	Minor       Severity = "minor"
	Major       Severity = "major"
	Critical    Severity = "critical"
	Timeout     Severity = "timeout"
	Information Severity = "information" // it is recorded, and is never active
	ByLimits    Severity = "by limits"   // whatever the parameter's alarm limits make of the Level
)
