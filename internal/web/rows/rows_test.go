package rows

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/engine"
	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

const protocol = `<Protocol><Name>Rows</Name><Type>virtual</Type><Params>
	<Param id="1"><Name>text</Name><Type>read</Type></Param>
	<Param id="2" setter="true"><Name>text</Name><Type>write</Type></Param>
	<Param id="100"><Name>table</Name><Type>array</Type><Extract from="1" json="@this"/>
		<ArrayOptions index="0"><ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/></ArrayOptions></Param>
	<Param id="101"><Name>key</Name><Type>read</Type><Extract json="0"/></Param>
	<Param id="102"><Name>size</Name><Type>read</Type><Interprete><Type>double</Type></Interprete><Extract json="1"/></Param>
</Params></Protocol>`

// A row whose key is k has the size k%3.
func TestPagesHoldEveryLastingRowOnceWhileOthersGo(t *testing.T) {
	p, findings := engine.LoadFS(fstest.MapFS{"p.xml": {Data: []byte(protocol)}}, "p.xml")
	require.NotNil(t, p, "%v", findings)
	ports := port.NewRegistry(port.Options{})
	defer ports.Close()
	host := engine.New(engine.Options{Ports: ports})
	defer host.Close()
	e, err := host.NewElement(engine.Settings{Name: "e", Protocol: p})
	require.NoError(t, err)
	e.Start()
	fill := func(keys []int) {
		table := [][2]int{}
		for _, key := range keys {
			table = append(table, [2]int{key, key % 3})
		}
		text, _ := json.Marshal(table)
		_, err := e.Set(t.Context(), engine.Set{Param: p.ParamByID(2), Value: value.Text(string(text))})
		require.NoError(t, err)
	}

	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfDistinct(rapid.IntRange(0, 40), rapid.ID).Draw(t, "keys")
		selection := Selection{Filter: []string{"size!=1"}, Order: rapid.SampledFrom([][]string{nil, {"-size"}}).Draw(t, "order")}
		query, err := Parse(p.ParamByID(100), selection)
		require.NoError(t, err)
		var got []int
		for w := (Window{Limit: rapid.IntRange(1, 4).Draw(t, "limit")}); ; {
			fill(keys)
			page, err := query.Read(e, w)
			require.NoError(t, err)
			for _, row := range page.Rows {
				key, _ := strconv.Atoi(row.Cells[0].String())
				got = append(got, key)
			}
			w.After = page.Next
			if w.After == nil {
				break
			}
			gone := rapid.IntRange(0, len(keys)-1).Draw(t, "gone")
			keys = slices.Delete(keys, gone, gone+1)
		}
		want := slices.DeleteFunc(keys, func(key int) bool { return key%3 == 1 })
		if selection.Order != nil {
			slices.SortFunc(want, func(a, b int) int { return cmp.Or(b%3-a%3, a-b) })
		}
		got = slices.DeleteFunc(got, func(key int) bool { return !slices.Contains(want, key) })
		require.True(t, slices.Equal(want, got), "want %v, got %v", want, got)
	})
}

func TestAWindowIsPartOfTheSortedWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOf(rapid.IntRange(0, 20)).Draw(t, "items")
		offset, limit := rapid.IntRange(0, 30).Draw(t, "offset"), rapid.IntRange(1, 30).Draw(t, "limit")
		want := slices.Sorted(slices.Values(items))[min(offset, len(items)):min(offset+limit, len(items))]
		require.True(t, slices.Equal(want, window(items, offset, limit, cmp.Compare)))
	})
}

func TestTextIsOrderedAsPeopleDo(t *testing.T) {
	ordered := []string{"", "1", "01a", "2", "10", "A", "a", "a1", "eth02", "eth2", "ETH10", "eth10/1"}
	for i, a := range ordered {
		for j, b := range ordered {
			assert.Equal(t, cmp.Compare(i, j), compareText(a, b), "%q, %q", a, b)
		}
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+SUM(A1)": "'+SUM(A1)", "-2+3": "'-2+3", "@x": "'@x", "\t=1": "'\t=1", "  =1": "'  =1",
		"a;=1": "a;'=1", "a\n\"=1": "a\n'\"=1", "-12.5": "-12.5", "eth-1": "eth-1", "a=b": "a=b", "": "",
	} {
		assert.Equal(t, want, CSVCell(value.Text(text)))
	}
	assert.Equal(t, "-3", CSVCell(value.Int(-3)))
}

func TestNamesAreDistinct(t *testing.T) {
	var params []*protocols.Param
	for id, name := range []string{"a", "", "a"} {
		params = append(params, &protocols.Param{Item: protocols.Item{ID: id, Name: name}})
	}
	assert.Equal(t, []string{"a", "1", "2"}, Names(params))
}
