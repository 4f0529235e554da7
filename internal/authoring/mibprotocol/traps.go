package mibprotocol

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
)

// The words by which the names of traps are read.
const (
	faultWords   = "fail failed failure fault faulty error alarm down lost loss exceeded overload critical bad raised raise asserted assert"
	clearWords   = "clear cleared clearing ok normal restored restore recovered recover recovery resume resolved up deasserted deassert removed"
	neutralWords = "trap notification notif notify event added"
	// identityWords end the name of a binding that says which port, fan or alarm a trap is about.
	identityWords = "index idx id name number num no port slot"
	// notIdentityWords mark a binding that is the same in every trap of a device, or new in each.
	notIdentityWords = "sys system host device agent site serial seq sequence trap event notification log"
)

// trap is what a receiver has beyond the other parameters.
type trap struct {
	OID      string
	Link     string // empty if no other trap clears its alarm
	Mappings []mapping
}

// mapping is a <TrapMapping>.
type mapping struct{ Match, Severity, Value string }

func (d *draft) addTraps(notifications []*mib.Notification) {
	if len(notifications) == 0 {
		return
	}
	d.startSection("Traps. Check each severity against the device's manual: most MIBs give none, so it is guessed from the name.\n"+
		"         An alarm stays until a trap with the same Link and the severity Normal arrives, or an operator clears it", codegen.TableIDs)
	var unique []*mib.Notification
	bySubject, received := map[string][]*mib.Notification{}, map[string]bool{}
	for _, n := range notifications {
		if !received[n.OID.String()] { // else it is defined in both SMIv1 and SMIv2
			unique, bySubject[subject(n)] = append(unique, n), append(bySubject[subject(n)], n)
		}
		received[n.OID.String()] = true
	}
	pairs := map[*mib.Notification]*pair{}
	for _, traps := range bySubject {
		if found := pairAmong(traps); found != nil {
			pairs[found.raising], pairs[found.clearing] = found, found
		}
	}
	for _, n := range unique {
		d.addTrap(n, pairs[n])
	}
}

// addTrap adds the receiver of a trap, which may be one of a pair.
func (d *draft) addTrap(n *mib.Notification, of *pair) {
	t := &trap{OID: n.OID.String(), Mappings: severityMappings(n)}
	p := d.add(&param{Name: n.Name, Label: trapLabel(n, d.prefix), Help: help(n.Node), Type: "dummy", Hidden: true, Trap: t})
	severity := severityOf(n)
	switch {
	case of != nil:
		of.group = cmp.Or(of.group, p.ID)
		t.Link = link(of.group, n, identityOf(of.raising))
		if n == of.clearing {
			t.Mappings, severity = nil, "Normal"
		} else if severity == "Information" {
			severity = "Warning"
		}
	case len(t.Mappings) > 0 && len(identityOf(n)) > 0:
		t.Link = link(p.ID, n, identityOf(n))
	}
	if t.Link == "" && (severity != "Information" || len(t.Mappings) > 0) {
		d.unpaired++
	}
	t.Mappings = append(t.Mappings, mapping{"*", severity, alarmText(p.Label, n, d.prefix)})
}

func trapLabel(n *mib.Notification, prefix []string) string {
	return strings.TrimSuffix(strings.TrimPrefix(label(n.Name, prefix), "Trap "), " Trap")
}

// subject returns a trap's name without the words that say whether it raises or clears: fanFailed and fanOkTrap are about "fan".
func subject(n *mib.Notification) string {
	return strings.ToLower(strings.Join(slices.DeleteFunc(words(n.Name), func(word string) bool {
		return isOneOf(word, faultWords) || isOneOf(word, clearWords) || isOneOf(word, neutralWords)
	}), " "))
}

// clears reports whether a trap's name says that a fault has ended: fanFailureCleared does, restoreFailed and fanNotOk do not.
func clears(n *mib.Notification) bool {
	all := words(n.Name)
	for i, word := range slices.Backward(all) {
		switch {
		case isOneOf(word, "fail failed failure error"):
			return false
		case isOneOf(word, clearWords):
			return i == 0 || !isOneOf(all[i-1], "not no")
		}
	}
	return false
}

// pair is a trap that raises an alarm, and the one that clears it.
type pair struct {
	raising, clearing *mib.Notification
	group             int // the number in their Link
}

// pairAmong returns the pair among the traps of one subject, or nil. Both must have the bindings that tell one such
// alarm from another. Without those, a trap about one port could clear the alarm of another.
func pairAmong(traps []*mib.Notification) *pair {
	if len(traps) > 2 {
		traps = slices.DeleteFunc(slices.Clone(traps), func(n *mib.Notification) bool { return !clears(n) && !hasWord(n.Name, faultWords) })
	}
	if len(traps) != 2 || clears(traps[0]) == clears(traps[1]) {
		return nil
	}
	raising, clearing := traps[0], traps[1]
	if clears(raising) {
		raising, clearing = clearing, raising
	}
	// Without a word for a fault, a pair such as userAdded and userRemoved is only news.
	if !hasWord(raising.Name, faultWords) && !hasWord(clearing.Name, "clear cleared ok normal restored recovered resolved") {
		return nil
	}
	identity := identityOf(raising)
	if len(identity) == 0 && len(raising.Bindings) > 0 ||
		slices.ContainsFunc(identity, func(name string) bool { return bindingPosition(clearing, name) == 0 }) {
		return nil
	}
	return &pair{raising: raising, clearing: clearing}
}

// identityOf returns the bindings that say what a trap is about. It prefers indexes to names and numbers, which may
// differ between the two traps of a pair.
func identityOf(n *mib.Notification) []string {
	var indexes, names, kinds []string
	for _, b := range n.Bindings {
		switch {
		case isSecret(b):
		case b.IsIndex:
			indexes = append(indexes, b.Name)
		case endsWith(b.Name, "type code cause category"):
			kinds = append(kinds, b.Name)
		case endsWith(b.Name, identityWords) && !hasWord(b.Name, notIdentityWords):
			names = append(names, b.Name)
		}
	}
	if len(indexes) > 0 {
		return append(indexes, kinds...)
	}
	return append(names, kinds...)
}

// bindingPosition counts from 1, and is 0 for a binding that the trap lacks.
func bindingPosition(n *mib.Notification, name string) int {
	return 1 + slices.IndexFunc(n.Bindings, func(b *mib.Object) bool { return b.Name == name })
}

func link(group int, n *mib.Notification, identity []string) string {
	text := strconv.Itoa(-group)
	for _, name := range identity {
		text += "," + strconv.Itoa(bindingPosition(n, name))
	}
	return text
}

// severityOf returns the severity that the MIB states, or else guesses it from the name.
func severityOf(n *mib.Notification) string {
	if stated := severityNamed(n.Severity); stated != "" && stated != "Normal" {
		return stated
	}
	if hasWord(n.Name, faultWords) && !clears(n) {
		return "Warning"
	}
	return "Information"
}

// severityNamed returns the severity that a word of a MIB stands for, or "".
func severityNamed(word string) string {
	for _, level := range []struct{ severity, words string }{
		{"Critical", "critical severe fatal emergency alert"},
		{"Major", "major error"},
		{"Minor", "minor"},
		{"Warning", "warning warn"},
		{"Normal", "normal clear cleared ok"},
		{"Information", "info information informational notice"},
	} {
		if hasWord(word, level.words) {
			return level.severity
		}
	}
	return ""
}

// severityMappings reads the severity from a binding that enumerates severities, if the trap has one.
func severityMappings(n *mib.Notification) (mappings []mapping) {
	for i, b := range n.Bindings {
		if !isEnum(b) || !hasWord(b.Name, "severity level") {
			continue
		}
		for _, item := range b.Enum {
			severity := severityNamed(item.Name)
			if severity == "Normal" && len(identityOf(n)) == 0 { // it is unknown which alarm this clears
				severity = "Information"
			}
			if severity != "" {
				mappings = append(mappings, mapping{Match: fmt.Sprintf("%d:%d", i+1, item.Value), Severity: severity})
			}
		}
		if len(mappings) > 1 {
			return mappings
		}
		mappings = nil
	}
	return nil
}

// alarmText names the trap and its bindings. It is made of identifiers only, which cannot hold the marks of the markup.
func alarmText(name string, n *mib.Notification, prefix []string) string {
	var bindings []string
	for i, b := range n.Bindings {
		if !isSecret(b) {
			bindings = append(bindings, fmt.Sprintf("%s [%d]", label(b.Name, prefix), i+1))
		}
	}
	if len(bindings) == 0 {
		return name
	}
	return name + ": " + strings.Join(bindings, ", ")
}
