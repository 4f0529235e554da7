// Package mibprotocol writes the protocol of `pollux init --mib`: it turns the objects of a MIB into parameters,
// pages, groups and trap receivers.
package mibprotocol

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/pollux-engine/pollux/internal/authoring/mib"
	"github.com/pollux-engine/pollux/protocols"
)

// Options say what to make of a MIB.
type Options struct {
	Name string // of the protocol
	Type string // snmp, snmpv2 or snmpv3; by default snmp for a MIB in SMIv1, else snmpv2

	// DeviceOIDs are the OIDs, with their instances, that a device has. Unless it is nil, other objects are left out.
	DeviceOIDs []string
}

// Result is a protocol, and what to tell its author.
type Result struct {
	XML                           []byte
	Values, Tables, Writes, Traps int
	Notes                         []string
}

// Generate writes the protocol. It fails if that would read, write and receive nothing.
func Generate(m *mib.MIB, o Options) (*Result, error) {
	found := selectObjects(m, newDevice(o.DeviceOIDs))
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
	d.Name, d.Type = o.Name, cmp.Or(o.Type, defaultType(m))
	text, err := render(d)
	if err != nil {
		return nil, err
	}
	if len(text) > protocols.MaxFileSize {
		return nil, fmt.Errorf("the protocol would be over the limit of %d MiB; add --from, to keep only what a device has", protocols.MaxFileSize>>20)
	}
	return &Result{
		XML: text, Values: len(found.scalars), Tables: len(found.tables), Writes: d.writes, Traps: len(m.Notifications),
		Notes: notes(found, o.DeviceOIDs != nil),
	}, nil
}

func defaultType(m *mib.MIB) string {
	if m.SMIv1 {
		return "snmp"
	}
	return "snmpv2"
}

func notes(found selection, fromDevice bool) (notes []string) {
	const manyObjects, mostNames = 300, 10
	if found.absent > 0 {
		notes = append(notes, fmt.Sprintf("The device lacks %s of the MIB.", english.Plural(found.absent, "object", "")))
	}
	if names := found.emptyTables; len(names) > 0 {
		if len(names) > mostNames {
			names = append(names[:mostNames:mostNames], fmt.Sprintf("%d more", len(names)-mostNames))
		}
		notes = append(notes, "A table without rows cannot be told from one that the device lacks. Left out: "+english.WordSeries(names, "and")+".")
	}
	if !fromDevice && len(found.scalars)+len(found.tables) > manyObjects {
		notes = append(notes, "A device rarely has all of so large a MIB. Add --from snmp://HOST to poll only what yours has.")
	}
	return notes
}

// device holds every OID that a device has something below. A nil one has everything.
type device map[string]bool

func newDevice(oids []string) device {
	if oids == nil {
		return nil
	}
	d := device{}
	for _, oid := range oids {
		oid = strings.TrimPrefix(oid, ".")
		for end := strings.LastIndexByte(oid, '.'); end > 0 && !d[oid[:end]]; end = strings.LastIndexByte(oid[:end], '.') {
			d[oid[:end]] = true
		}
	}
	return d
}

// selection is the part of a MIB that becomes parameters.
type selection struct {
	scalars     []*mib.Object
	tables      []*mib.Table // with the columns of the tables that augment them
	absent      int
	emptyTables []string
}

func selectObjects(m *mib.MIB, d device) (s selection) {
	s.scalars = s.present(m.Scalars, d)
	byEntry := map[string]*mib.Table{}
	var tables []*mib.Table
	for _, original := range m.Tables {
		t := *original
		absentBefore := s.absent
		t.Columns = s.present(t.Columns, d)
		if len(t.Columns) == 0 && s.absent > absentBefore {
			s.emptyTables = append(s.emptyTables, t.Name)
		}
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

// present returns the accessible objects that the device has. A walk cannot show one that is write-only, so that
// counts as present if the device has another object below the same node.
func (s *selection) present(objects []*mib.Object, d device) (present []*mib.Object) {
	for _, o := range objects {
		oid := o.OID
		if !o.Readable {
			oid = o.OID[:len(o.OID)-1]
		}
		switch {
		case !o.Readable && !o.Writable:
		case d == nil || d[oid.String()]:
			present = append(present, o)
		default:
			s.absent++
		}
	}
	return present
}
