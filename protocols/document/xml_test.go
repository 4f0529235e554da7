package document

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/antchfx/xmlquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func drawElement(t *rapid.T, depth int, attributes string) string {
	name := pick(t, "a", "a", "b", "s:a")
	for _, attribute := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"id", "k", "s:id"}), rapid.ID).Draw(t, "attributes") {
		attributes += " " + attribute + pick(t, `="1"`, `='2'`, ` = "1"`, `=""`, `="&#49;"`, `="'/>&lt;"`)
	}
	content := several(t, 0, 5, "", func() string {
		if depth > 0 && rapid.IntRange(0, 2).Draw(t, "element") < 2 {
			return drawElement(t, depth-1, pick(t, "", "", ` xmlns="urn:d"`, ` xmlns:s="urn:t"`))
		}
		return pick(t, "1", "2", " ", "\r\n", "é>", "&amp;", "&#x1F600;", "<![CDATA[<&amp;]\r]]]>", "<!--<a>-->", `<?pi it's > ?>`)
	})
	if content == "" && rapid.Bool().Draw(t, "void") {
		return "<" + name + attributes + "/>"
	}
	return "<" + name + attributes + ">" + content + "</" + name + pick(t, "", " ") + ">"
}

func drawXML(t *rapid.T) string {
	return pick(t, "", `<?xml version="1.0"?>`+"\n", "<!DOCTYPE a [<!ELEMENT a ANY>]>") + drawElement(t, 3, ` xmlns:s="urn:s"`) + pick(t, "", "\n")
}

func parseXML(t require.TestingT, text string) XMLNode {
	var doc XML
	require.NoError(t, doc.Parse(text))
	return doc.Root()
}

// outline lists a tree's elements, attributes and comments.
func outline(to []string, n *xmlquery.Node) []string {
	switch n.Type {
	case xmlquery.ElementNode:
		to = append(to, "<", n.Data, n.NamespaceURI, n.InnerText())
		for _, a := range n.Attr {
			to = append(to, "@", a.Name.Local, a.Value)
		}
	case xmlquery.CommentNode:
		return append(to, "!", n.Data)
	case xmlquery.DocumentNode:
	default:
		return to
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		to = outline(to, child)
	}
	return append(to, ">")
}

func TestTreeAgreesWithXMLQuery(t *testing.T) {
	var doc XML
	rapid.Check(t, func(t *rapid.T) {
		text := drawXML(t)
		want, err := xmlquery.Parse(strings.NewReader(text))
		require.NoError(t, err)
		require.NoError(t, doc.Parse(text))
		require.Equal(t, outline(nil, want), outline(nil, doc.Root().navigator().Current()))
		require.Equal(t, want.SelectElement("*[local-name()!='pi']").InnerText(), doc.Root().Text())
	})
}

// requireNoLaxerThanEncodingXML passes over what changes no value: the insides of declarations, comments and CDATA, and odd names.
func requireNoLaxerThanEncodingXML(t require.TestingT, text string) {
	var doc XML
	if doc.Parse(text) != nil {
		return
	}
	require.Equal(t, doc.Root().navigator().Value(), doc.Root().Text())
	decoder := xml.NewDecoder(strings.NewReader(Trim(text)))
	var content strings.Builder
	for depth := 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			require.Equal(t, content.String(), doc.Root().Text())
			return
		} else if err != nil {
			if !strings.Contains(text, "<!DOCTYPE") {
				require.Regexp(t, `version|encoding|"--"|]]>|name|UTF-8|illegal character code`, err.Error(), text)
			}
			return
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		case xml.CharData:
			if depth > 0 {
				content.Write(token)
			}
		}
	}
}

func TestDamagedXMLIsRefusedOrReadRight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.TrimSpace(drawXML(t))
		require.Error(t, new(XML).Parse(text[:rapid.IntRange(0, len(text)-1).Draw(t, "length")]))
		for range 10 {
			requireNoLaxerThanEncodingXML(t, mutate(t, text, "", "<", ">", "/", "&", `"`, "=", " ", "\x00", "?", "!"))
		}
	})
}

func FuzzXML(f *testing.F) {
	f.Add(`<?xml version="1.0"?><s:a xmlns:s="u" b='&#49;'><!--c--><b>x&amp;<![CDATA[<]]></b><b/></s:a>`, "/s:a/b[2]")
	f.Add(`<!DOCTYPE a [<!ENTITY e "x">]><a k="1">2</a>`, "sum(//a[@k='1']) + count(*)")
	f.Fuzz(func(t *testing.T, text, path string) {
		requireNoLaxerThanEncodingXML(t, text)
		var doc XML
		if compiled, err := CompileXPath(path); err == nil && len(path) < 40 && doc.Parse(text) == nil {
			if _, err := compiled.Value(doc.Root()); compiled.IsPlain() {
				require.NoError(t, err)
				requireSameAsXPath(t, []XMLNode{doc.Root()}, path)
			}
		}
	})
}

func TestXMLErrorsNameThePlaceAndTheText(t *testing.T) {
	var many strings.Builder
	for c := 'a'; c <= 'z'; c++ {
		many.WriteString(" " + string(c) + `="" _` + string(c) + `=""`)
	}
	for text, want := range map[string]string{
		``:                                `1, column 1: expected a root element, found the end of the text`,
		"\nUnauthorized":                  `2, column 1: expected a root element, found "Unauthorized"`,
		"<a>\n<é></b></a>":                `2, column 4: expected </é>, found "</b>"`,
		`<html><br></html>`:               `1, column 11: expected </br>, found "</html>"`,
		`<!doctype html><html/>`:          `1, column 1: expected a tag, found "<!doctype"`,
		`<a><b>1</b>`:                     `1, column 12: expected </a>, found the end of the text`,
		`<a></a`:                          `1, column 4: expected </a>, found "</a"`,
		`<a/><a/>`:                        `1, column 5: expected nothing after the root element, found "<a/>"`,
		`<a/> OK`:                         `1, column 6: expected nothing after the root element, found "OK"`,
		`<a b=1/>`:                        `1, column 4: the attribute b needs a value between quotes`,
		`<a checked/>`:                    `1, column 4: the attribute checked needs a value between quotes`,
		`<a b="" b=""/>`:                  `1, column 9: the attribute b is repeated`,
		"<a" + many.String() + "\ny=''/>": `2, column 1: the attribute y is repeated`,
		`<a b="<"/>`:                      `1, column 7: an attribute's value holds a <`,
		`<a?>`:                            `1, column 3: expected >, found "?>"`,
		"<a>\x01</a>":                     `1, column 4: XML does not allow the control character '\x01'`,
		"<a>\x00</a>":                     `1, column 4: XML does not allow the control character '\x00'`,
		`<a><![CDATA[x</a>`:               `1, column 18: expected ]]>, found the end of the text`,
		`<a/><!-->`:                       `1, column 10: expected -->, found the end of the text`,
		`<?xml version="1.0"><a/>`:        `1, column 25: expected ?>, found the end of the text`,
		`<a><!DOCTYPE a></a>`:             `1, column 4: a DOCTYPE must come once, before the root element`,
		`<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`: `1, column 34: expected &amp;, &lt;, &gt;, &quot;, &apos; or a character reference, found "&e;"`,
	} {
		assert.EqualError(t, new(XML).Parse(text), "invalid XML at line "+want)
	}
	for _, reference := range []string{"&", "&nbsp;", "&#0;", "&#xD800;", "&#x110000;", "&#;", "&#+49;", "&49;", "&#x4_9;"} {
		assert.ErrorContains(t, new(XML).Parse("<a>"+reference+"</a>"), "character reference", reference)
	}
}

func TestXMLAsDevicesWriteIt(t *testing.T) {
	for _, text := range []string{
		"\uFEFF<a>é</a>\r\n\x00", "\n<?xml version='1.1' encoding='utf-16'?><a>é</a>", `<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>`,
		`<!DOCTYPE a SYSTEM "a.dtd"><?xml-stylesheet href="a>b"?><a>é</a><!-- end -->`, `<undeclared:a>é</undeclared:a>`,
		`<!DOCTYPE a [<!-- 19" rack's [1] --><!ENTITY e '">]'>]><a>é</a>`,
	} {
		assert.Equal(t, "é", parseXML(t, text).Text(), text)
	}
	element, _, err := mustXPath(t, "a").Find(parseXML(t, "<a xmlns:s='u' s:b='1\r\n2\t3&#10;'><c d=''/></a>"))
	require.NoError(t, err)
	for name, want := range map[string]string{"s:b": "1 2 3\n", "xmlns:s": "u", "b": "", "d": ""} {
		got, ok := element.Attr(name)
		assert.Equal(t, want, got, name)
		assert.Equal(t, want != "", ok, name)
	}
}
