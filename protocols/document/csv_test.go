package document

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCSVAsDevicesWriteIt(t *testing.T) {
	var doc CSV
	for _, text := range []string{
		"id,name\n1,\"a,b;c\"\n2", "\uFEFF\"id\",\"name\"\r\n1,\"a,b;c\"\r\n2\r\n\x00", "id,name\r1,\"a,b;c\"\r2\r", "# id,name,\n1,\"a,b;c\"\n2\n\n",
		"\n \n id ; name \n1;\"a,b;c\"\n \n2\n", "id\tname\n1\ta,b;c\n2\n",
	} {
		require.NoError(t, doc.Parse(text), text)
		assert.Equal(t, []string{"id", "name"}, doc.Header(), text)
		require.Equal(t, 2, doc.Len(), text)
		assert.Equal(t, [][]string{{"1", "a,b;c"}, {"2"}}, [][]string{doc.Record(0), doc.Record(1)}, text)
		assert.Equal(t, "2", doc.Raw(1), text)
	}
}

func TestCSVColumns(t *testing.T) {
	var doc CSV
	require.NoError(t, doc.Parse("# px;\"a,b,c,d,e\";twice;twice"))
	for name, want := range map[string]int{"px": 0, "# px": 0, "a,b,c,d,e": 1, "twice": 2, "absent": -1} {
		assert.Equal(t, want, doc.Column(name), name)
	}
	require.NoError(t, doc.Parse(""))
	assert.Equal(t, -1, doc.Column("px"))
	assert.Zero(t, doc.Len())
}

func TestCSVWithAnOpenQuoteIsRefused(t *testing.T) {
	assert.EqualError(t, new(CSV).Parse("a,b\n1,\"cut"), `invalid CSV at line 2, column 7: extraneous or missing " in quoted-field`)
}
