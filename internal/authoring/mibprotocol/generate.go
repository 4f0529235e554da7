// Package mibprotocol writes the protocol of `pollux init --mib`: it turns the objects of a MIB into parameters,
// pages, groups and trap receivers.
package mibprotocol

import (
	"embed"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
	"github.com/pollux-engine/pollux/protocols"
)

//go:embed templates
var templates embed.FS

// Options say what to make of a MIB.
type Options struct {
	Name string // of the protocol
	Type string // snmp, snmpv2 or snmpv3

	Device  *Device  // unless it is nil, the objects that it lacks are left out
	Secrets []string // to keep out of the recording
}

// Result is a protocol, and what to tell its author.
type Result struct {
	XML                           []byte
	Values, Tables, Writes, Traps int
	Unpaired                      int // traps that raise an alarm which no trap clears
	Notes                         []string

	// With a device that has given a value: its recording, and a test whose values `pollux test --update` must fill in.
	Recording, Test []byte
}

// Generate writes the protocol. It fails if that would read, write and receive nothing.
func Generate(m *mib.MIB, o Options) (*Result, error) {
	found := selectObjects(m, o.Device)
	noObjects := len(found.scalars)+len(found.tables) == 0
	switch modules := english.WordSeries(m.Modules, "and"); {
	case noObjects && found.absent > 0:
		return nil, fmt.Errorf("the device has none of the %d objects of %s; check that this is its MIB, and that the community or user may read them",
			found.absent, modules)
	case noObjects && len(m.Notifications) == 0 && len(m.Problems) > 0:
		return nil, errors.New("no object of " + modules + " could be read")
	case noObjects && len(m.Notifications) == 0:
		return nil, errors.New("there are no objects or traps in " + modules + "; give a MIB that imports it")
	}
	d := newDraft(m, found)
	d.Name, d.Type = o.Name, o.Type
	text, err := codegen.Render(templates, "protocol.xml.tmpl", d)
	if err != nil {
		return nil, err
	}
	if len(text) > protocols.MaxFileSize {
		return nil, fmt.Errorf("the protocol would be over the limit of %d MiB; add --from, to keep only what a device has", protocols.MaxFileSize>>20)
	}
	r := &Result{
		XML: text, Values: len(found.scalars), Tables: len(found.tables), Writes: d.writes, Traps: len(m.Notifications),
		Unpaired: d.unpaired, Notes: notes(found, o.Device),
	}
	if o.Device != nil {
		err = r.addTest(d, o.Device.withoutSecrets(o.Secrets))
	}
	return r, err
}

func (r *Result) addTest(d *draft, recorded []reading) (err error) {
	if len(recorded) == 0 {
		r.Notes = append(r.Notes, "There is no test, since the device has no value to record yet.")
		return nil
	}
	r.Recording, err = snmprec(recorded)
	if err == nil {
		r.Test, err = codegen.Render(templates, "test.yaml.tmpl", newTestOutline(d, recorded))
	}
	return err
}

func notes(found selection, d *Device) (notes []string) {
	const manyObjects = 300
	if found.absent > 0 {
		notes = append(notes, fmt.Sprintf("The device lacks %s of the MIB.", english.Plural(found.absent, "object", "")))
	}
	if d != nil {
		notes = append(notes, d.notes()...)
	}
	if d == nil && len(found.scalars)+len(found.tables) > manyObjects {
		notes = append(notes, "A device rarely has all of so large a MIB. Add --from snmp://HOST to poll only what yours has.")
	}
	return notes
}

// selection is the part of a MIB that becomes parameters.
type selection struct {
	scalars []*mib.Object
	tables  []*mib.Table // with the columns of the tables that augment them
	absent  int
}

func selectObjects(m *mib.MIB, d *Device) (s selection) {
	s.scalars = s.present(m.Scalars, d)
	byEntry := map[string]*mib.Table{}
	var tables []*mib.Table
	for _, original := range m.Tables {
		t := *original
		t.Columns = s.present(t.Columns, d)
		if slices.ContainsFunc(t.Columns, func(o *mib.Object) bool { return o.Readable }) {
			tables = append(tables, &t)
			if t.Augments == nil && t.Entry.OID != nil {
				byEntry[t.Entry.OID.String()] = &t
			}
		}
	}
	for _, t := range tables {
		if base := byEntry[t.Augments.String()]; base != nil {
			base.Columns = append(base.Columns, t.Columns...)
		} else {
			s.tables = append(s.tables, t)
		}
	}
	return s
}

// present returns the accessible objects that the device has.
func (s *selection) present(objects []*mib.Object, d *Device) (present []*mib.Object) {
	for _, o := range objects {
		switch {
		case !o.Readable && !o.Writable:
		case d == nil || d.has(o):
			present = append(present, o)
		default:
			s.absent++
		}
	}
	return present
}
