package mib

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// Load reads the modules in the files. It looks for the modules that they import in the files' own folders, and
// anywhere below the folders of the path. Mistakes within a module are among the result's Problems, not errors.
func Load(files, path []string) (*MIB, error) {
	search, err := newSearchPath(files, path)
	if err != nil {
		return nil, err
	}
	l := loader{
		resolver: resolver{
			path: search, builtIn: splitModules("built-in", builtInText)[0], modules: map[string]*module{},
			oids: map[*definition]OID{}, syntaxes: map[*definition]Syntax{}, problems: map[string]*Problem{},
		},
		mib: &MIB{SMIv1: true}, tables: map[string]*Table{}, objects: map[*definition]*Object{}, taken: map[string]*definition{},
	}
	var modules []*module
	for _, file := range files {
		found, err := search.read(filepath.Clean(file))
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s is not a MIB: it has no line like NAME DEFINITIONS ::= BEGIN", file)
		}
		for _, m := range found {
			if l.modules[m.name] == nil {
				l.modules[m.name], modules = m, append(modules, m)
			}
		}
	}
	return l.load(modules), nil
}

// loader sorts the definitions of the given modules into a MIB.
type loader struct {
	resolver
	mib     *MIB
	tables  map[string]*Table // by OID
	objects map[*definition]*Object
	taken   map[string]*definition // the objects, by OID
}

// role is what an OBJECT-TYPE defines.
type role int

const (
	tableRole role = iota
	entryRole
	valueRole
)

func roleOf(d *definition) role {
	switch c := splitClauses(d.tokens); {
	case c["SYNTAX"].has(0, "SEQUENCE", "OF"):
		return tableRole
	case c["INDEX"] != nil || c["AUGMENTS"] != nil:
		return entryRole
	}
	return valueRole
}

// canBeEntry reports whether a definition directly below a table is its entry. SMIv1 does not require an INDEX.
func canBeEntry(d *definition) bool {
	c := splitClauses(d.tokens)
	rowType := d.module.byName[c["SYNTAX"].at(0).text]
	return roleOf(d) == entryRole || c.word("ACCESS") == "not-accessible" || rowType != nil && tokenList(rowType.tokens).has(0, "::=", "SEQUENCE")
}

func (l *loader) load(modules []*module) *MIB {
	var objectTypes []*definition
	for _, m := range modules {
		l.checkModule(m)
		for _, d := range m.definitions {
			switch d.kind {
			case objectType:
				objectTypes = append(objectTypes, d)
			case notificationType, trapType:
				leaveOut(d, l.addNotification(d))
			}
		}
	}
	// In OID order, a table comes before its entry, and that before its columns.
	objectTypes = slices.DeleteFunc(objectTypes, func(d *definition) bool {
		oid, problem := l.oid(d, 0)
		if problem == nil {
			problem = l.checkOID(d, oid)
		}
		leaveOut(d, problem)
		return problem != nil
	})
	slices.SortStableFunc(objectTypes, func(a, b *definition) int { return slices.Compare(l.oids[a], l.oids[b]) })
	for _, d := range objectTypes {
		leaveOut(d, l.addObjectType(d))
	}
	slices.SortStableFunc(l.mib.Notifications, func(a, b *Notification) int { return slices.Compare(a.OID, b.OID) })
	for _, problem := range l.problems {
		l.mib.Problems = append(l.mib.Problems, *problem)
	}
	slices.SortFunc(l.mib.Problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return l.mib
}

// checkOID reports an OID that no message can carry.
func (l *loader) checkOID(d *definition, oid OID) *Problem {
	if _, err := pdu.ParseOID(oid.String()); err != nil {
		return l.broken(d, err)
	}
	return nil
}

func leaveOut(d *definition, problem *Problem) {
	if problem != nil {
		problem.LeftOut = append(problem.LeftOut, d.name)
	}
}

// checkModule reports what is wrong with a module as a whole, even if that costs no object.
func (l *loader) checkModule(m *module) {
	l.mib.Modules = append(l.mib.Modules, m.name)
	l.mib.SMIv1 = l.mib.SMIv1 && !m.usesSMIv2()
	for _, clause := range m.imports {
		_, _ = l.imported(m, clause) // it records the problem
	}
	if m.unendedAt > 0 {
		l.problem(m, m.unendedAt, "the module %s has no END, so the file may be cut short", m.name)
	}
}

func newNode(d *definition, c clauses, oid OID) Node {
	node := Node{Name: d.name, OID: oid, Description: c.text("DESCRIPTION"), Status: c.word("STATUS")}
	if parent := c["::="].at(1); parent.isName() {
		node.Parent = parent.text
	}
	return node
}

func (l *loader) addObjectType(d *definition) *Problem {
	oid, c := l.oids[d], splitClauses(d.tokens)
	if first := l.taken[oid.String()]; first != nil {
		if first.name == d.name { // one object in two modules
			return nil
		}
		return l.problem(d.module, d.line, "%s has the OID of %s", d.name, first.name)
	}
	l.taken[oid.String()] = d
	if roleOf(d) == tableRole {
		l.addTable(newNode(d, c, oid))
		return nil
	}
	if table := l.tables[oid.parent().String()]; table != nil && table.Entry.OID == nil && canBeEntry(d) {
		l.setEntry(table, d)
		return nil
	}
	if roleOf(d) == entryRole && c.word("ACCESS") == "not-accessible" { // its table is not an OBJECT-TYPE
		entry := newNode(d, c, oid)
		l.setEntry(l.addTable(Node{Name: cmp.Or(entry.Parent, d.name), OID: oid.parent()}), d)
		return nil
	}
	object, problem := l.object(d)
	if problem != nil {
		return problem
	}
	if table := l.tableOf(d, object); table != nil {
		table.Columns = append(table.Columns, object)
	} else {
		l.mib.Scalars = append(l.mib.Scalars, object)
	}
	return nil
}

func (l *loader) addTable(node Node) *Table {
	table := &Table{Node: node}
	l.tables[node.OID.String()], l.mib.Tables = table, append(l.mib.Tables, table)
	return table
}

// tableOf returns the table of a column, or nil for a scalar. A module may add columns to an imported entry.
func (l *loader) tableOf(d *definition, object *Object) *Table {
	tableOID := object.OID.parent().parent()
	// Some old modules leave out the entry, and put the columns directly below the table.
	if table := cmp.Or(l.tables[tableOID.String()], l.tables[object.OID.parent().String()]); table != nil {
		return table
	}
	entry := l.entryOf(d)
	if entry == nil {
		return nil
	}
	table := l.addTable(Node{Name: strings.TrimSuffix(entry.name, "Entry") + "Table", OID: tableOID})
	l.setEntry(table, entry)
	return table
}

// entryOf returns the entry that an object stands directly below, or nil.
func (l *loader) entryOf(d *definition) *definition {
	value := splitClauses(d.tokens)["::="]
	if !value.at(1).isName() || !value.has(3, "}") {
		return nil
	}
	if parent, _ := l.lookUp(d, value.at(1).text); parent != nil && parent.kind == objectType && roleOf(parent) == entryRole {
		return parent
	}
	return nil
}

// setEntry gives a table its index. A table whose index cannot be resolved stays, since rows are read by their instance.
func (l *loader) setEntry(table *Table, entry *definition) {
	c := splitClauses(entry.tokens)
	table.Entry = newNode(entry, c, l.oids[entry])
	for depth := 0; len(c.names("AUGMENTS")) > 0 && depth < maxDepth; depth++ {
		base, problem := l.lookUp(entry, c.names("AUGMENTS")[0])
		if problem != nil {
			return
		}
		table.Augments, _ = l.oid(base, 0)
		entry, c = base, splitClauses(base.tokens)
	}
	var index []Index
	implied := false
	for _, name := range c.names("INDEX") {
		if name == "IMPLIED" {
			implied = true
			continue
		}
		if baseType(name) != "" || name == "OCTET" || name == "OBJECT" { // SMIv1 allows a type in place of an object
			return
		}
		object := l.namedObject(entry, name)
		if object == nil {
			return
		}
		index = append(index, Index{object, implied})
	}
	table.Index = index
}

// namedObject returns nil for an object that cannot be resolved. The cause is recorded.
func (l *loader) namedObject(user *definition, name string) *Object {
	d, problem := l.lookUp(user, name)
	if problem != nil || d.kind != objectType {
		return nil
	}
	object, _ := l.object(d)
	return object
}

func (l *loader) object(d *definition) (*Object, *Problem) {
	if object := l.objects[d]; object != nil {
		return object, nil
	}
	oid, problem := l.oid(d, 0)
	if problem != nil {
		return nil, problem
	}
	syntax, problem := l.syntax(d, 0)
	if problem != nil {
		return nil, problem
	}
	c := splitClauses(d.tokens)
	object := &Object{Node: newNode(d, c, oid), Syntax: syntax, Units: c.text("UNITS")}
	switch access := c.word("ACCESS"); access {
	case "read-only", "":
		object.Readable = true
	case "read-write", "read-create":
		object.Readable, object.Writable = true, true
	case "write-only":
		object.Writable = true
	case "not-accessible", "accessible-for-notify", "not-implemented":
	default:
		return nil, l.broken(d, fmt.Errorf("its access %.40q is unknown", access))
	}
	if entry := l.entryOf(d); entry != nil {
		object.IsIndex = slices.Contains(splitClauses(entry.tokens).names("INDEX"), d.name)
	}
	l.objects[d] = object
	return object, nil
}

func (l *loader) addNotification(d *definition) *Problem {
	c := splitClauses(d.tokens)
	oid, problem := l.notificationOID(d, c)
	if problem == nil {
		problem = l.checkOID(d, oid)
	}
	if problem != nil {
		return problem
	}
	n := &Notification{Node: newNode(d, c, oid), Severity: d.severity}
	for _, name := range append(c.names("OBJECTS"), c.names("VARIABLES")...) {
		n.Bindings = append(n.Bindings, cmp.Or(l.namedObject(d, name), &Object{Node: Node{Name: name}}))
	}
	l.mib.Notifications = append(l.mib.Notifications, n)
	return nil
}

func (l *loader) notificationOID(d *definition, c clauses) (OID, *Problem) {
	if d.kind == notificationType {
		return l.oid(d, 0)
	}
	number, err := strconv.ParseUint(c["::="].at(0).text, 10, 32)
	enterprise := c["ENTERPRISE"]
	if err != nil || len(enterprise) == 0 {
		return nil, l.broken(d, errors.New("its ENTERPRISE or its number is missing"))
	}
	if !enterprise.has(0, "{") {
		enterprise = tokenList{{text: "{"}, enterprise[0], {text: "}"}}
	}
	oid, problem := l.oidValue(d, enterprise, 0)
	if oid.String() == "1.3.6.1.2.1.11" { // the enterprise of the generic traps, such as linkDown
		return OID{1, 3, 6, 1, 6, 3, 1, 1, 5, uint32(number) + 1}, nil
	}
	return append(oid, 0, uint32(number)), problem
}
