package document

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func TestHTMLIsReadAsABrowserDoes(t *testing.T) {
	var doc HTML
	require.NoError(t, doc.Parse(`<!doctype html><title>A & B</title><script>if (a<b) x("</p>")</script><!--c-->
		<TABLE ID=ch><tr><th>No<th>Level<tr><td>1<td>-2.5&nbsp;<tr><td>2<td><b>3</b></table><input name=on checked><p>x<br>y`))
	for path, want := range map[string]string{
		"/html/head/title": "A & B", "//script": `if (a<b) x("</p>")`, "//table[@id='ch']/tbody/tr[2]/td[2]": "-2.5\u00a0", "count(//tr[td])": "2",
		"//td[.='2']/following-sibling::td": "3", "boolean(//input/@checked)": "true", "//p": "xy", "//comment()": "c", "//absent": "",
	} {
		got, err := mustXPath(t, path).Value(doc.Root())
		require.NoError(t, err, path)
		assert.Equal(t, want, got.String(), path)
	}
}

func TestHTMLThatIsCutOffOrTooLargeIsRefused(t *testing.T) {
	var unended strings.Builder
	for i := range 400 {
		fmt.Fprintf(&unended, "<b id=%d>", i)
	}
	for text, want := range map[string]string{
		"<p>1</p>\n<td class=":                                  "line 2, column 1: the page is cut off inside a tag",
		"<html><table><tr><td>1<td>-2":                          "cut off inside a table",
		"<html><div><span>5</span><span>12":                     "cut off inside a div or span",
		strings.Repeat("<br>", MaxHTMLNodes+1):                  "more than 500000 nodes",
		"<p>" + unended.String() + strings.Repeat("<p>x", 2000): "more than 500000 nodes",
		strings.Repeat("<div>", 600):                            "512",
	} {
		assert.ErrorContains(t, new(HTML).Parse(text), want)
	}
	assert.NoError(t, new(HTML).Parse("<html><table>"+strings.Repeat(`<tr><td><font color="red">1`, 5000)+"</html>"))
}

func requireSameAsHTMLPackage(t require.TestingT, text string) {
	var doc HTML
	if doc.Parse(text) != nil {
		return
	}
	root, err := html.ParseWithOptions(strings.NewReader(Trim(text)), html.ParseOptionEnableScripting(false))
	require.NoError(t, err)
	var content strings.Builder
	var want, got []string
	for n := range root.Descendants() {
		switch n.Type {
		case html.TextNode:
			content.WriteString(n.Data)
		case html.ElementNode:
			want = append(want, n.Data)
		}
	}
	elements, err := mustXPath(t, "//*").FindAll(nil, doc.Root())
	require.NoError(t, err)
	for _, n := range elements {
		got = append(got, n.Name())
	}
	require.Equal(t, want, got)
	require.Equal(t, strings.ReplaceAll(content.String(), "\n", ""), strings.ReplaceAll(doc.Root().Text(), "\n", ""))
}

func TestHTMLIndexHoldsTheParsersTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		requireSameAsHTMLPackage(t, several(t, 0, 20, "", func() string {
			return pick(t, "<table>", "</table>", "<tr>", "<TD a=1>", "<b>", "</b>", "<p>", "x", "&lt;", "<!--c-->", "<svg xlink:href=y>", "<", "\x00", "\r\n")
		}))
	})
}

func FuzzHTML(f *testing.F) {
	f.Add("<table id=a><tr><td>1<td><b>2</table><p>x&nbsp;")
	f.Fuzz(func(t *testing.T, text string) { requireSameAsHTMLPackage(t, text) })
}

func TestDigitsThatAPageShowsApartAreNotJoined(t *testing.T) {
	for cell, want := range map[string]string{
		"1<br>2": "1\n2", "<div>1</div><div><b>2</b></div>": "1\n2", "10<sup>3</sup>": "10\n3", "<p>1</p>.5": "1\n.5",
		"<b>1</b>2<small>.5</small>": "12.5", "<br>1<br>": "1", "m<sup>3</sup>": "m3",
	} {
		var doc HTML
		require.NoError(t, doc.Parse("<table><tr><td>7<td>"+cell+"<td>8</table>"))
		got, err := mustXPath(t, "//td[2]").Value(doc.Root())
		require.NoError(t, err)
		assert.Equal(t, want, got.String(), cell)
	}
}
