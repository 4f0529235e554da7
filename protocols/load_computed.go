package protocols

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/pollux-engine/pollux/internal/lib/markup"
)

// separatorOption finds the text as it is written: a space or a colon is a separator too.
var separatorOption = regexp.MustCompile(`(?i)(?:^|;)\s*separator=([^;]*)`)

// computedColumns reads a table's concatenation and displaykey columns, once all columns have their Extracts.
func (l tableLoader) computedColumns(t *Param, param *markup.Node) {
	options := param.All("ArrayOptions", "ColumnOption")
	for _, option := range options {
		column, _ := l.columnAt([]*markup.Node{option}, idx(option))
		if t.Array == nil || column == nil || column.Table != t || !column.IsColumn() {
			continue
		}
		switch option.Attr("type").Value() {
		case "concatenation":
			l.concatenation(column, option, options)
		case "displaykey":
			l.displayKeyColumn(column, option)
		}
	}
}

func (l tableLoader) concatenation(column *Param, option *markup.Node, options []*markup.Node) {
	fail := func(why, remedy string) {
		l.Fail(option, CodeTableColumn, "the concatenation "+column.Label()+" "+why, remedy)
	}
	var separator string
	if found := separatorOption.FindStringSubmatch(option.Attr("options").Value()); found != nil {
		separator = found[1]
	}
	var joined Template
	for _, text := range option.Attr("value").Split(",") {
		at, err := strconv.Atoi(text)
		part, _ := l.columnAt(options, at)
		if err != nil || part == nil || !part.IsColumn() || part.Table != column.Table || isComputed(options, at) {
			fail(fmt.Sprintf("cannot join column %.60q", text), "list in value the idx of read columns that are no concatenation or displaykey")
			return
		}
		joined = append(joined, Part{Text: separator}, Part{Param: part})
	}
	switch {
	case joined == nil:
		fail("has no columns to join", `list their idx, as in value="1,2"`)
	case column.Numeric:
		fail("is no text", "make its Interprete/Type string")
	case column.Extract != nil:
		fail("also has an <Extract>", "remove that, or write retrieved")
	case column.IsKey():
		l.joinKey(column, option, joined.Params(), separator)
	default:
		column.Computed, column.Custom = joined[1:], true
		if column.Saved && slices.ContainsFunc(joined.Params(), func(part *Param) bool { return !part.Saved }) {
			l.Warn(option, CodeTableColumn, "a concatenation is not saved, but joined again after a restart", "save the columns that it joins")
		}
	}
}

func isComputed(options []*markup.Node, at int) bool {
	return slices.ContainsFunc(options, func(option *markup.Node) bool {
		kind := option.Attr("type").Value()
		return idx(option) == at && (kind == "concatenation" || kind == "displaykey")
	})
}

// joinKey gives a key column an Extract that joins its parts' paths, since a row needs its key before it has cells.
func (l tableLoader) joinKey(key *Param, option *markup.Node, parts []*Param, separator string) {
	e := &Extract{Pos: l.position(option.At), Join: separator}
	for _, part := range parts {
		own := part.Extract
		if own == nil || own.From != nil || len(own.Paths) != 1 || e.Format != "" && e.Format != own.Format {
			l.Fail(option, CodeTableKey, "a key can only join columns that are read from the row in one format, and "+part.Label()+" is not",
				"give each an <Extract> without from or join, or write retrieved and join the key in the script")
			return
		}
		e.Format, e.Paths = own.Format, append(e.Paths, own.Paths[0])
	}
	key.Extract = e
}

func (l tableLoader) displayKeyColumn(column *Param, option *markup.Node) {
	shape, kind := column.Table.Array, option.Attr("type")
	if column.IsKey() || column.Numeric || column.Extract != nil || slices.Contains(shape.Naming.Params(), column) {
		l.NoEffect(kind, "on a key, a number, a column with an Extract or a part of the display key", "write retrieved")
		return
	}
	if column.Trending || column.Alarm != nil && column.Alarm.Monitored {
		l.Warn(kind, CodeTableColumn, "a displaykey column has no trend and no alarm", "use a concatenation column for those")
	}
	if column.Column != len(shape.Columns)-1 {
		l.Warn(kind, CodeTableColumn, "the displaykey column keeps its place in a script's rows, where DataMiner leaves it out", "give it the last idx")
	}
	column.ShowsKey, column.Trending, column.Alarm = true, false, nil
	column.Computed = shape.Naming
	if column.Computed == nil {
		column.Computed = Template{{Param: shape.Columns[shape.Key]}}
	}
}
