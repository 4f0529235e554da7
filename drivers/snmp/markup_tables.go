package snmp

import (
	"slices"
	"strconv"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// A GetBulk asks for DataMiner's default number of rows, or for more if they are narrow.
const (
	defaultRows     = 10
	defaultValues   = 200
	mostDefaultRows = 50
	mostRows        = 1000
)

// loadTable reads the SNMP tag of a table. Its columns have been read.
func (l *loader) loadTable(p *protocols.Param, param *protocols.Node) {
	n := enabledSNMP(param)
	if p.Array == nil || len(p.Array.Columns) == 0 || n == nil {
		return
	}
	oid, options := n.Child("OID"), schema.Options(n.Child("OID").Attr("options").Value())
	t := &table{param: p, keepsLoops: n.Child("InvalidResponseHandling", "InfiniteLoop").Value() == "success"}
	l.tables[p] = t
	if _, ok := options["instance"]; ok {
		t.instance = p.Array.Columns[0]
	}
	if _, ok := options["subtable"]; ok {
		t.filter = l.Scalar(oid.Attr("id"))
		if !oid.Attr("id").Given() {
			l.Fail(oid, schema.CodeMissing, "a subtable has no id attribute", "add id: the parameter that holds its instances")
		}
	}
	l.loadColumns(t, param)
	t.hasRates = slices.ContainsFunc(t.columns, (*object).isRate)
	t.repetitions = l.repetitions(t, oid.Attr("options"), options)
	t.fitsToRows = options["multiplegetbulk"] == ""
	switch {
	case len(t.columns) == 0:
		l.Fail(n, protocols.CodeTableColumn, p.Label()+" has no column to read over SNMP", `give a column type="snmp" and an <SNMP> tag with its OID`)
	case t.key() != t.instance && !t.reads(t.key()) && !slices.Contains(t.rowNumbers, t.key()):
		l.Fail(n, protocols.CodeTableKey, "no walk fills the key of "+p.Label(), `add the option instance, or give the key column type="snmp"`)
	case t.unnamed && oid.Value() == "":
		l.Fail(n, schema.CodeMissing, "neither "+p.Label()+" nor all of its snmp columns have an OID", "give each of those columns an <SNMP> tag with its OID")
	case t.unnamed:
		t.own = &object{param: p}
		l.loadOID(t.own, oid)
	case len(inputs(t.columns...)) == 0:
		names := make([]pdu.OID, len(t.columns))
		for i, o := range t.columns {
			names[i] = o.oid
		}
		t.fixed = newWalkPlan(names)
	}
}

func (t *table) reads(column *protocols.Param) bool {
	return slices.ContainsFunc(t.columns, func(o *object) bool { return o.param == column })
}

func (l *loader) loadColumns(t *table, param *protocols.Node) {
	kinds := map[int]*protocols.Node{} // by the column's id
	for _, option := range param.All("ArrayOptions", "ColumnOption") {
		id, _ := option.Attr("pid").Int()
		kinds[id] = option.Attr("type")
		if rate := option.Attr("pollingRate"); rate.Given() {
			l.NoEffect(rate, "in Pollux, which reads every column in each walk", "remove it, or move the column to a table with a slower timer")
		}
	}
	for _, column := range t.param.Array.Columns {
		o, kind := l.objects[column], kinds[column.ID].Value()
		switch {
		case column == t.instance:
		case kind == "index":
			t.rowNumbers = append(t.rowNumbers, column)
		case kind == "snmp" && o == nil:
			o = &object{param: column}
			o.kind, _ = convert.ParseType(l.nodes[column.Index].Child("SNMP", "Type").Value())
			t.columns, t.unnamed = append(t.columns, o), true
		case kind == "snmp", kind == "" && o != nil:
			t.columns = append(t.columns, o)
		case o != nil:
			l.NoEffect(l.nodes[column.Index].Child("SNMP"), "on a column of type "+kind, `give its <ColumnOption> type="snmp"`)
		}
	}
	if named := slices.IndexFunc(t.columns, func(o *object) bool { return o.pattern != "" }); t.unnamed && named >= 0 {
		l.NoEffect(l.nodes[t.columns[named].param.Index].Child("SNMP", "OID"),
			"while another snmp column has no OID: the columns are then the agent's, in their order", "give each snmp column its OID")
	}
}

// repetitions returns the rows that a GetBulk asks for. Authors choose the other methods for agents that break on GetBulk,
// so those use GetNext.
func (l *loader) repetitions(t *table, at *protocols.Node, options map[string]string) int {
	count := func(name string, fallback int) int {
		n, err := strconv.Atoi(options[name])
		if options[name] != "" && (err != nil || n < 1) {
			l.BadValue(at, options[name], "write a number of rows, from 1")
		}
		if err != nil || n < 1 {
			return fallback
		}
		return n
	}
	if _, bulk := options["multiplegetbulk"]; !bulk {
		return 0
	}
	usual := min(max(defaultRows, defaultValues/max(len(t.columns), 1)), mostDefaultRows)
	return min(count("multiplegetbulk", usual), count("partialsnmp", mostRows), mostRows)
}

// checkColumns warns of a column that no walk fills, although it is marked for one.
func (l *loader) checkColumns(p *protocols.Param, param *protocols.Node) {
	if l.tables[p] != nil {
		return
	}
	for _, option := range param.All("ArrayOptions", "ColumnOption") {
		if kind := option.Attr("type"); kind.Value() == "snmp" || kind.Value() == "index" {
			l.NoEffect(kind, "in a table without an enabled <SNMP>", "give the table that tag, or write retrieved")
			return
		}
	}
}
