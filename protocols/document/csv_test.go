package document

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
)

func selecting(names ...string) *CSV {
	doc := &CSV{Selection: &CSVSelection{}}
	doc.Selection.Add(names, unlimited)
	return doc
}

func records(doc *CSV) (all [][]string) {
	for i := range doc.Len() {
		all = append(all, doc.Record(i))
	}
	return all
}

func TestCSVAsDevicesWriteIt(t *testing.T) {
	for _, text := range []string{
		"id,name\n1,\"a,b;c\"\n2\n", "\uFEFF\"id\",\"name\"\r\n1,\"a,b;c\"\r\n2\r\n\x00", "id,name\r1,\"a,b;c\"\r2\r", "# id,name,\n1,\"a,b;c\"\n2\n\n",
		"\n \n id ; name \n1;\"a,b;c\"\n \n2\n", "id\tname\n1\ta,b;c\n2\n", "id|name\n1|a,b;c\n2\n", "id | name\n1 | a,b;c\n2\n",
		"sep=:\r\nid:name\r\n1:a,b;c\r\n2\r\n", "Report,\n,\nid,name\n1,\"a,b;c\"\n,\n2\n , \n", "# Exported: today\n# Source: x\nid|name\n1|a,b;c\n2\n",
		"id, name\n1, \"a,b;c\"\n2\n", "id,name\n1, \"a,b;c\"\n2\n", "Name\n\nid,name\n1,\"a,b;c\"\n2\n",
	} {
		for _, doc := range []*CSV{{}, selecting("NAME")} {
			require.NoError(t, doc.Parse(text), text)
			assert.Equal(t, []string{"id", "name"}, doc.Header(), text)
			require.Equal(t, [][]string{{"1", "a,b;c"}, {"2"}}, records(doc), text)
			assert.Equal(t, "2", doc.Raw(1), text)
		}
	}
}

func TestTheNamesThatAreReadFindTheHeader(t *testing.T) {
	for _, text := range []string{"Details,Values\nid,a|b|c\n1,2\n", "Made on Jan 2, 2027, at \"home\nid;a|b|c\n1;2\n", "id,a|b|c\n1,2\n"} {
		doc := selecting("id", "a|b|c")
		require.NoError(t, doc.Parse(text), text)
		assert.Equal(t, [][]string{{"1", "2"}}, records(doc), text)
	}
}

func TestCSVColumns(t *testing.T) {
	var doc CSV
	require.NoError(t, doc.Parse("# px;\"a,b,c,d,e\";twice;twice;twice;Rx;rx"))
	for name, want := range map[string]int{
		"px": 0, "# px": 0, "PX": 0, "a,b,c,d,e": 1, "twice": RepeatedColumn, "absent": MissingColumn, "Rx": 5, "rx": 6, "RX": RepeatedColumn,
	} {
		assert.Equal(t, want, doc.Column(name), name)
	}
	require.NoError(t, doc.Parse(""))
	assert.Equal(t, MissingColumn, doc.Column("px"))
	assert.Zero(t, doc.Len())
}

func TestCSVThatIsCutOffOrHasTwoMeaningsIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,\"cut":          `line 2, column 7: extraneous or missing " in quoted-field`,
		"Title\n\na,b\n1,\"cut": `line 4, column 7: extraneous or missing " in quoted-field`,
		"a,b,c\n1,2,3\n4,5":     "line 3, column 1: the text is cut off after 2 of the record's 3 fields",
		"a,b\n\nx,1,5\n":        `line 3, column 1: the record has 3 fields but the header has 2, so a field may hold a ',' without quotes`,
	} {
		assert.EqualError(t, new(CSV).Parse(text), "invalid CSV at "+want)
	}
}

func TestAQuoteInsideAFieldIsTextWhereNoFieldIsQuoted(t *testing.T) {
	for _, doc := range []*CSV{{}, selecting("name")} {
		require.NoError(t, doc.Parse("id,name\n1,19\" rack\n2, hall \"B\"\n"))
		assert.Equal(t, [][]string{{"1", `19" rack`}, {"2", ` hall "B"`}}, records(doc))
		assert.ErrorContains(t, doc.Parse("id,name\n1,19\" rack\n2,\"cut"), `line 2, column 5: bare " in non-quoted-field`)
	}
}

func TestCSVAgreesWithEncodingCSV(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		header := []string{"id", "a b", "c"}[:rapid.IntRange(2, 3).Draw(t, "width")]
		want := [][]string{}
		for range rapid.IntRange(0, 5).Draw(t, "records") {
			record := []string{pick(t, "x", "id", "# y", "1")}
			for range header[1:] {
				record = append(record, pick(t, "", "1.5", " z ", "a,b", "a;b|c\td", `"`, "two\n\nlines", "sep=;"))
			}
			want = append(want, record)
		}
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma, writer.UseCRLF = rune(pick(t, ",", ";", "\t", "|")[0]), rapid.Bool().Draw(t, "CRLF")
		require.NoError(t, writer.WriteAll(slices.Insert(slices.Clone(want), 0, header)))
		for _, doc := range []*CSV{{}, selecting(header...)} {
			require.NoError(t, doc.Parse(text.String()))
			require.Equal(t, header, doc.Header())
			require.Equal(t, want, append([][]string{}, records(doc)...))
		}
	})
}

func FuzzCSV(f *testing.F) {
	f.Add("sep=;\nTitle\n\nid; a\n1; \"x\"\n;\n")
	f.Add("id,a\n1,19\" rack\n")
	f.Add("# id,a,\n1,2,\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, doc := range []*CSV{{}, selecting("id", "a")} {
			if err := doc.Parse(text); err != nil {
				require.ErrorAs(t, err, new(*SyntaxError))
				continue
			}
			for i := range doc.Len() {
				require.False(t, allBlank(doc.Record(i)))
				require.NotEmpty(t, doc.Raw(i))
			}
		}
	})
}
