package charset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecode(t *testing.T) {
	late := strings.Repeat(" ", 2000) + "é"
	declaring := func(charset string) string { return "<?xml version='1.0' encoding = '" + charset + "'?>" }
	for _, c := range []struct{ data, contentType, want string }{
		{late, "", late},
		{"\xe9\x80", "", "é€"},
		{"\xef\xbb\xbfé", "text/plain; charset=latin1", "é"},
		{"\xff\xfe\xe9\x00a\x00\x00\x00", "", "éa"},
		{"\xfe\xff\x00\xe9", "", "é"},
		{"<\x00?\x00\xe9\x00", "", "<?é"},
		{"a\x00\xe9\x00", "text/plain;charset=UTF-16", "aé"},
		{"\xa4", `text/plain; q=1; Charset="ISO-8859-15"`, "€"},
		{"\x82\xa0", "text/plain; charset=Shift_JIS", "あ"},
		{"é \xe9", "text/plain; charset=utf-8", "é é"},
		{"é", "text/plain; charset=unheard-of", "é"},
		{"é", "text/plain; charset=us-ascii", "é"},
		{declaring("ISO-8859-2") + "\xb1", "text/xml", declaring("ISO-8859-2") + "ą"},
		{declaring("ISO-8859-2") + "é", "text/xml; charset=utf-8", declaring("ISO-8859-2") + "é"},
		{declaring("utf-16") + "é\x00", "text/xml; charset=utf-16", declaring("utf-16") + "é"},
		{"{}\x00\x00", "", "{}"},
	} {
		assert.Equal(t, c.want, Decode(c.data, c.contentType), "%q", c.data)
	}
}
