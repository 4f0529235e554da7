package mibprotocol

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
)

// table is what an array parameter has beyond the others.
type table struct {
	OID             string
	Columns         []*param
	Naming          []int // the columns of the display key
	OnAdd, OnDelete int
}

// ColumnType returns the type of the ColumnOption at a place. The first column is the instance.
func (t *table) ColumnType(idx int) string {
	if column := t.Columns[idx]; idx == 0 || column.OID != "" && column.Type == "read" {
		return "snmp"
	}
	return "retrieved"
}

func (d *draft) addTable(source *mib.Table) {
	title := d.title(source.Name)
	d.startSection("Table "+title, codegen.TableIDs)
	t := &table{OID: source.OID.String()}
	array := d.add(&param{
		Name: source.Name, Label: title, Help: help(source.Node), Type: "array", Control: "table", Position: d.placeTable(source), Table: t,
	})
	stem, prefix := strings.TrimSuffix(source.Name, "Table"), columnPrefix(source)
	d.addIndex(t, source, stem, prefix)

	var withoutTwin []*param // a write parameter needs a ColumnOption only then, and behind the others
	labels := codegen.Names{}
	for _, o := range source.Columns {
		params := d.addObject(o, labels.Unique(label(o.Name, prefix), " "), true)
		for _, p := range params {
			if p.Type == "read" {
				t.Columns = append(t.Columns, p)
			} else if !o.Readable {
				withoutTwin = append(withoutTwin, p)
			}
		}
		if t.Naming == nil && namesRow(o) {
			t.Naming = []int{t.Columns[0].ID, params[0].ID}
		}
	}
	t.Columns = append(t.Columns, withoutTwin...)
	d.addRowWriters(t, source, stem)

	polledBy := &d.Settings
	if slices.ContainsFunc(source.Columns, func(o *mib.Object) bool { return !o.IsIndex && !changesRarely(o) }) {
		polledBy = &d.Tables
	}
	d.addGroup(polledBy, title, false, []int{array.ID})
}

// columnPrefix returns the words that the labels of a table's columns leave out.
func columnPrefix(t *mib.Table) []string {
	var names []string
	for _, o := range t.Columns {
		names = append(names, o.Name)
	}
	common, entry := commonPrefix(names), words(strings.TrimSuffix(t.Entry.Name, "Entry"))
	if len(shared(common, entry)) < min(len(common), len(entry)) { // the columns abbreviate the entry's name
		return common
	}
	return entry
}

// addIndex adds the key, and a column for each part of the index that cannot be read from the device.
func (d *draft) addIndex(t *table, source *mib.Table, stem string, prefix []string) {
	key := d.add(&param{Name: stem + "Instance", Label: "Instance", Type: "read", Control: "string", IsColumn: true})
	t.Columns = append(t.Columns, key)
	var names []string
	for _, part := range source.Index {
		names = append(names, part.Name)
		if isSecret(part.Object) {
			key.ControlOptions = "password"
		}
	}
	if len(names) == 0 {
		return
	}
	key.Help = "The row's index in SNMP: " + strings.Join(names, ", ") + "."
	isRead := func(part mib.Index) bool { return part.Readable && slices.Contains(source.Columns, part.Object) }
	if first := source.Index[0]; len(names) == 1 && isOwnInstance(first.Object) {
		if !isRead(first) {
			key.Name, key.Label, key.Help = indexName(first, source, stem), label(first.Name, prefix), help(first.Node)
		}
		return
	}
	split, needed := decoder{From: key.ID}, 0
	for _, part := range source.Index {
		out := output{Call: indexDecoderOf(part)}
		if !isRead(part) {
			p := readParam(part.Object, label(part.Name, prefix))
			p.Name, p.IsColumn, p.OID, p.Trending, p.Comment = indexName(part, source, stem), true, "", false, ""
			if p.Sequence != "" { // a Sequence does not apply to what a script sets
				out.Call += " / " + strings.TrimPrefix(p.Sequence, "div:")
				p.Sequence = ""
			}
			t.Columns = append(t.Columns, d.add(p))
			out.ID, needed = p.ID, len(split.Outputs)+1
			if len(names) == 1 && !p.Numeric && !isSecret(part.Object) {
				t.Naming = []int{p.ID}
			}
		}
		split.Outputs = append(split.Outputs, out)
	}
	if needed > 0 {
		split.Outputs = split.Outputs[:needed]
		d.Decoders = append(d.Decoders, split)
	}
}

// isOwnInstance reports whether an index reads the same as the instance that it makes.
func isOwnInstance(o *mib.Object) bool {
	return isNumber(o) && !isEnum(o) || o.Base == mib.IPAddress && !o.Is("NetworkAddress")
}

// indexName puts the table's name before an index that belongs to another table.
func indexName(part mib.Index, source *mib.Table, stem string) string {
	if slices.Equal(part.OID[:len(part.OID)-1], source.Entry.OID) {
		return part.Name
	}
	return stem + strings.Join(words(part.Name), "")
}

// namesRow reports whether a column tells users which row they are looking at.
func namesRow(o *mib.Object) bool {
	return o.Readable && snmpType(o) == "octetstring" && !isSecret(o) && endsWith(o.Name, "name label descr description")
}

func rowStatusOf(t *mib.Table) *mib.Object {
	for _, o := range t.Columns {
		if o.Writable && o.Is("RowStatus") {
			return o
		}
	}
	return nil
}

// addRowWriters lets users add and delete the rows of a table with a RowStatus column.
func (d *draft) addRowWriters(t *table, source *mib.Table, stem string) {
	rowStatus := rowStatusOf(source)
	if rowStatus == nil {
		return
	}
	add := param{
		Name: stem + "AddRow", Label: "Add Row", Type: "write", Hidden: true, Control: "string",
		OID: rowStatus.OID.String(), SNMPType: "integer",
		Comment: "These two add and delete a row, through its RowStatus column.",
	}
	remove := add
	remove.Name, remove.Label, remove.Comment = stem+"DeleteRow", "Delete Row", ""
	if slices.ContainsFunc(t.Columns, func(column *param) bool { return column.ControlOptions == "password" }) {
		add.ControlOptions = "password" // it is given the whole row
	}
	t.OnAdd, t.OnDelete = d.add(&add).ID, d.add(&remove).ID
}
