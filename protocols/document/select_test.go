package document

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/protocols/value"
)

// requireSameJSONWhenFiltered reads fields and a table from the whole index, and from that of their selection.
func requireSameJSONWhenFiltered(t require.TestingT, text string, fieldPaths []string, rowsPath string, columnPaths []string) {
	fields, rows, columns := NewJSONPaths(fieldPaths...), NewJSONPaths(rowsPath), NewJSONPaths(columnPaths...)
	var selection JSONSelection
	selection.Add(fields)
	selection.AddRows(rows, 1000, columns)
	read := func(filter *jsonFilter) [][]value.Value {
		doc := JSON{Selection: &selection}
		require.NoError(t, doc.parse(Trim(text), filter))
		all := [][]value.Value{make([]value.Value, len(fieldPaths))}
		require.NoError(t, fields.Read(doc.Root(), all[0]))
		list, ok, err := rows.Find(doc.Root(), &JSON{})
		if !ok || err != nil {
			return all
		}
		addRow := func(n JSONNode) {
			all = append(all, make([]value.Value, len(columnPaths)))
			require.NoError(t, columns.Read(n, all[len(all)-1]))
		}
		addRow(list)
		for row := range list.Children() {
			addRow(row)
		}
		return all
	}
	for _, selection.unfiltered = range []int{0, 5} {
		require.Equal(t, read(nil), read(selection.root()))
	}
}

func TestAJSONSelectionChangesNoValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawJSON(t, 4)
		path := func() string {
			return several(t, 1, 3, ".", func() string { return pick(t, "a", "a", "b", "0", "1", "2", "#(a==7)", "#(b==true)", "@this", "#") })
		}
		for range 10 {
			requireSameJSONWhenFiltered(t, text, []string{path(), path()}, path(), []string{path(), path()})
		}
	})
}

func requireSameXMLWhenPruned(t require.TestingT, text string, fieldPaths []string, rowsPath string, columnPaths []string) {
	compile := func(texts []string) *XPaths {
		var paths []*XPath
		for _, text := range texts {
			paths = append(paths, mustXPath(t, text))
		}
		return NewXPaths(paths...)
	}
	fields, rows, columns := compile(fieldPaths), mustXPath(t, rowsPath), compile(columnPaths)
	var selection XMLSelection
	selection.Add(fields)
	selection.AddRows(rows, 1000, false, columns)
	read := func(spare int) [][]value.Value {
		doc := XML{Selection: &selection}
		selection.unfiltered = spare
		require.NoError(t, doc.Parse(text))
		all := [][]value.Value{make([]value.Value, len(fieldPaths))}
		require.NoError(t, fields.Read(doc.Root(), all[0]))
		nodes, err := rows.FindAll(nil, doc.Root())
		require.NoError(t, err)
		for _, n := range nodes {
			all = append(all, make([]value.Value, len(columnPaths)))
			require.NoError(t, columns.Read(n, all[len(all)-1]))
		}
		return append(all, []value.Value{value.Text(doc.RootName())})
	}
	whole := read(MaxNodes)
	for _, spare := range []int{0, 4, 9, 20} {
		require.Equal(t, whole, read(spare), "%s, %s, %s after %d", fieldPaths, rowsPath, columnPaths, spare)
	}
}

func TestAnXMLSelectionChangesNoValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawXML(t)
		path := func(starts ...string) string {
			return pick(t, starts...) + several(t, 0, 2, "", func() string {
				return pick(t, "a", "a", "b", "s:a") + pick(t, "", "", "", "[1]", "[2]", "[@id='1']", "[a='1']", "[b='']") + "/"
			}) + pick(t, "a", "a", "b", "a[2]", "@id", "text()")
		}
		field, column := func() string { return path("/", "//", "//a/") }, func() string { return path("", "", "../", "../../", ".//", "/") }
		for range 30 {
			requireSameXMLWhenPruned(t, text, []string{field(), field()}, field(), []string{column(), pick(t, ".", "@k", "@k")})
		}
	})
}

func TestTheIndexOfALongTextHoldsWhatIsRead(t *testing.T) {
	const filler = maxKeptText
	jsonDoc := JSON{Selection: &JSONSelection{}}
	jsonDoc.Selection.Add(NewJSONPaths("v", "x.1", "x.#", "x.#(k==1).v"))
	require.NoError(t, jsonDoc.Parse(`{"x":[`+strings.Repeat("0,", filler)+`{"k":1,"v":2}],"v":1}`))
	assert.Equal(t, 8, len(jsonDoc.entries))

	xmlDoc := XML{Selection: &XMLSelection{}}
	xmlDoc.Selection.Add(NewXPaths(mustXPath(t, "//v"), mustXPath(t, "/r/a"), mustXPath(t, "/r/a/@k")))
	require.NoError(t, xmlDoc.Parse("<r>"+strings.Repeat("<a/>", filler/4)+"<v>1</v></r>"))
	assert.Less(t, len(xmlDoc.entries), unfilteredNodes+5)

	csvDoc := CSV{Selection: &CSVSelection{}}
	columns := csvDoc.Selection.Add([]string{"c", "absent", "B"}, 1)
	require.NoError(t, csvDoc.Parse("a,b,c\n"+strings.Repeat("1,2,3\n", filler/4)))
	assert.Equal(t, []string{"2", "3"}, csvDoc.fields)
	assert.Equal(t, []int{1, MissingColumn, 0}, csvDoc.Columns(columns))
}

func TestWhatCannotBeReadWithinBoundsIsRefused(t *testing.T) {
	zeros := "[" + strings.Repeat("0,", MaxNodes) + "0]"
	assert.ErrorContains(t, new(JSON).Parse(zeros), "more than 4000000 nodes")
	assert.ErrorContains(t, new(XML).Parse("<r>"+strings.Repeat("<a/>x", MaxNodes/2)+"</r>"), "more than 4000000 nodes")
	assert.ErrorContains(t, new(CSV).Parse("a\n"+strings.Repeat(",", 2*maxFields)), "more than 1000000 fields")
	assert.ErrorContains(t, new(JSON).Parse(`"`+strings.Repeat("\x01", maxKeptText)+`"`), "control character")

	doc := JSON{Selection: &JSONSelection{}}
	deep := strings.Repeat(`{"a":`, 500) + `"` + strings.Repeat("x", 1<<20) + `"` + strings.Repeat("}", 500)
	require.NoError(t, doc.Parse(`{"few":[1,2],"many":`+zeros+`,"text":"`+zeros[:3*maxRearranged]+`0]","deep":`+deep+"}"))
	for path, want := range map[string]string{
		"few.@reverse.0": "", "many.#": "", "text.@fromstr.0": "", "many.@reverse.0": "1000000 values", "many.#.a": "4000000 values",
		"many.#(==0)#": "4000000 values", "text.@fromstr.@reverse": "1000000 values", "deep.@dig:a": "500 levels",
	} {
		values := make([]value.Value, 1)
		if err := NewJSONPaths(path).Read(doc.Root(), values); want != "" {
			assert.ErrorContains(t, err, want, path)
		} else if assert.NoError(t, err, path) {
			assert.True(t, values[0].IsNumber(), path)
		}
	}
}
