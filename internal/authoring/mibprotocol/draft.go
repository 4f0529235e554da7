package mibprotocol

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
)

const valuesInGet = 20 // so that a reply usually fits in one packet

// draft is a protocol as the template needs it.
type draft struct {
	layout
	Name, Type string
	Modules    []string
	Sections   []*section
	Groups     []*group
	Decoders   []decoder

	Status, Tables, Settings timer

	prefix            []string // the words that all names start with, which labels leave out
	names, groupNames codegen.Names
	lastID, writes    int
	unpaired          int // traps that raise an alarm which no trap clears
}

// section is a run of parameters under one comment.
type section struct {
	Title  string
	Params []*param
}

type group struct {
	ID          int
	Name        string
	MultipleGet bool
	Params      []int
}

type timer struct {
	ID, Time int
	Name     string
	Groups   []int
}

// Timers returns those that have groups.
func (d *draft) Timers() []timer {
	return slices.DeleteFunc([]timer{d.Status, d.Tables, d.Settings}, func(t timer) bool { return len(t.Groups) == 0 })
}

func newDraft(m *mib.MIB, found selection) *draft {
	d := &draft{
		Modules: m.Modules, names: codegen.Names{}, groupNames: codegen.Names{},
		Status:   timer{ID: 1, Name: "Status", Time: 10_000},
		Tables:   timer{ID: 2, Name: "Tables", Time: 30_000},
		Settings: timer{ID: 3, Name: "Settings", Time: 300_000},
	}
	var names []string
	for _, o := range found.scalars {
		names = append(names, o.Name)
	}
	for _, t := range found.tables {
		names = append(names, t.Name)
	}
	d.prefix = commonPrefix(names)
	d.layout = newLayout(d.prefix)
	for _, siblings := range byParent(found.scalars) {
		d.addScalars(siblings)
	}
	for _, t := range found.tables {
		d.addTable(t)
	}
	d.addTraps(m.Notifications)
	d.nameParams()
	return d
}

func byParent(scalars []*mib.Object) (lists [][]*mib.Object) {
	places := map[string]int{}
	for _, o := range scalars {
		place, seen := places[o.Parent]
		if !seen {
			place, places[o.Parent], lists = len(lists), len(lists), append(lists, nil)
		}
		lists[place] = append(lists[place], o)
	}
	return lists
}

// startSection begins a run of parameters at the next multiple of step.
func (d *draft) startSection(title string, step int) {
	d.Sections = append(d.Sections, &section{Title: title})
	d.lastID = codegen.NextID(d.lastID, step) - 1
}

func (d *draft) add(p *param) *param {
	d.lastID++
	p.ID = d.lastID
	current := d.Sections[len(d.Sections)-1]
	current.Params = append(current.Params, p)
	return p
}

func (d *draft) addGroup(t *timer, name string, multipleGet bool, params []int) {
	g := &group{ID: len(d.Groups) + 1, Name: d.groupNames.Unique(name, " "), MultipleGet: multipleGet, Params: params}
	d.Groups, t.Groups = append(d.Groups, g), append(t.Groups, g.ID)
}

// addObject adds the parameters of a scalar or a column: its value, the twin that sets it, and what is derived from it.
func (d *draft) addObject(o *mib.Object, label string, isColumn bool) (params []*param) {
	add := func(p *param) *param {
		p.IsColumn = isColumn
		params = append(params, d.add(p))
		return p
	}
	read := readParam(o, label)
	if !isColumn {
		read.OID += ".0"
	}
	if o.Readable {
		add(read)
	}
	if o.Writable && !o.IsIndex && o.Base != mib.Opaque {
		add(writeParam(read, o))
		d.writes++
	}
	if o.Readable && isCounter(o) {
		add(rateParam(read, o))
	}
	if call := decoderOf(o); o.Readable && call != "" {
		text := add(&param{Name: read.Name + "Text", Label: label, Help: read.Help, Type: "read", Control: "string"})
		read.Label, read.Hidden = label+" (Hex)", !o.Writable
		d.Decoders = append(d.Decoders, decoder{From: read.ID, Outputs: []output{{text.ID, call}}})
	}
	return params
}

// addScalars adds the objects below one node, on a page of their own.
func (d *draft) addScalars(objects []*mib.Object) {
	page := d.addPage(objects[0].Parent, objects[0].OID)
	d.startSection("Page "+page.name, codegen.ValueIDs)
	var places []*position
	polled := map[*timer][][]int{} // the parameters of each object
	for _, o := range objects {
		var ids []int
		for i, p := range d.addObject(o, label(o.Name, d.prefix), false) {
			if isTwin := p.Type == "write" && i > 0; !isTwin && !p.Hidden {
				places = append(places, &position{})
			}
			if !p.Hidden {
				p.Position = places[len(places)-1]
			}
			if p.Type == "read" && p.OID != "" {
				ids = append(ids, p.ID)
			}
		}
		t := &d.Status
		if changesRarely(o) {
			t = &d.Settings
		}
		if len(ids) > 0 {
			polled[t] = append(polled[t], ids)
		}
	}
	page.placeValues(places)
	for _, t := range []*timer{&d.Status, &d.Settings} {
		for chunk := range slices.Chunk(polled[t], valuesInGet) {
			d.addGroup(t, page.name+": "+strings.ToLower(t.Name), true, slices.Concat(chunk...))
		}
	}
}

// nameParams makes the names unique. Parameters that stand for an object go first, so that they keep the MIB's names.
func (d *draft) nameParams() {
	for _, fromMIB := range []bool{true, false} {
		for _, s := range d.Sections {
			for i, p := range s.Params {
				switch {
				case fromMIB != (p.OID != "" && !p.Rate || p.Table != nil || p.Trap != nil):
				case p.Type == "write" && i > 0 && s.Params[i-1].Type == "read" && s.Params[i-1].OID == p.OID && !p.Hidden:
					p.Name = s.Params[i-1].Name
				default:
					p.Name = d.names.Unique(p.Name, "")
				}
			}
		}
	}
}
