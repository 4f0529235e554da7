package document

import (
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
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

// outline lists the elements, attributes and comments inside a node, and checks that each way through them agrees.
func outline(t require.TestingT, to []string, at xpath.NodeNavigator) []string {
	namespace := func(n xpath.NodeNavigator) string { return n.(interface{ NamespaceURL() string }).NamespaceURL() }
	child := at.Copy()
	for more, before := child.MoveToChild(), 0; more; more, before = child.MoveToNext(), before+1 {
		switch child.NodeType() {
		case xpath.CommentNode:
			to = append(to, "!", child.Value())
		case xpath.ElementNode:
			if child.LocalName() == "pi" {
				continue
			}
			to = append(to, "<", child.Prefix(), child.LocalName(), namespace(child))
			for attribute := child.Copy(); attribute.MoveToNextAttribute(); {
				to = append(to, "@", attribute.LocalName(), namespace(attribute), attribute.Value())
			}
			to = append(outline(t, to, child), ">")
		}
		if ours, ok := child.(*navigator); ok {
			back, first, steps := *ours, *ours, 0
			for back.MoveToPrevious() {
				steps++
			}
			require.Equal(t, before, steps)
			require.Equal(t, before > 0, first.MoveToFirst())
			require.Equal(t, back.index, first.index)
		}
	}
	return to
}

func TestNavigatorAgreesWithXMLQuery(t *testing.T) {
	var doc XML
	rapid.Check(t, func(t *rapid.T) {
		text := drawXML(t)
		want, err := xmlquery.Parse(strings.NewReader(text))
		require.NoError(t, err)
		require.NoError(t, doc.Parse(text))
		root := want.SelectElement("*[local-name()!='pi']")
		element, _, err := mustXPath(t, "*").Find(doc.Root())
		require.NoError(t, err)
		require.Equal(t, outline(t, nil, xmlquery.CreateXPathNavigator(root)), outline(t, nil, element.navigator()))
		require.Equal(t, root.InnerText(), doc.Root().Text())
	})
}

// requireNoLaxerThanEncodingXML passes over what changes no value: the insides of declarations, comments and CDATA, and odd names.
// Ampersands and control characters have a test of their own.
func requireNoLaxerThanEncodingXML(t require.TestingT, text string) {
	var doc XML
	if doc.Parse(text) != nil {
		return
	}
	decoder := xml.NewDecoder(strings.NewReader(Trim(text)))
	var content strings.Builder
	for depth := 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			require.Equal(t, content.String(), doc.Root().Text())
			return
		} else if err != nil {
			if !strings.Contains(text, "<!DOCTYPE") {
				require.Regexp(t, `version|encoding|"--"|]]>|name|UTF-8|illegal character code|invalid character entity`, err.Error(), text)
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
	f.Add("<a k='x&y'>Salt & Pepper&nbsp;\x01\x00&#1;</a>", "/a/@k")
	f.Fuzz(func(t *testing.T, text, path string) {
		requireNoLaxerThanEncodingXML(t, text)
		var doc XML
		if compiled, err := CompileXPath(path); err == nil && len(path) < 40 && doc.Parse(text) == nil {
			if _, err := compiled.Value(doc.Root()); compiled.IsPlain() {
				require.NoError(t, err)
				requireSameAsXPath(t, []XMLNode{doc.Root()}, path)
				requireSameXMLWhenPruned(t, text, []string{path}, path, []string{"."})
			}
		}
	})
}

func TestXMLErrorsNameThePositionAndTheText(t *testing.T) {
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
		`<a>&#xD800;</a>`:                 `1, column 4: &#xD800; is no character`,
		`<a b="&#1114112;"/>`:             `1, column 7: &#1114112; is no character`,
		`<a><![CDATA[x</a>`:               `1, column 18: expected ]]>, found the end of the text`,
		`<a/><!-->`:                       `1, column 10: expected -->, found the end of the text`,
		`<?xml version="1.0"><a/>`:        `1, column 25: expected ?>, found the end of the text`,
		`<a><!DOCTYPE a></a>`:             `1, column 4: a DOCTYPE must come once, before the root element`,
		`<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`: `1, column 34: &e; may be one of the DOCTYPE's entities, which are not expanded`,
	} {
		assert.EqualError(t, new(XML).Parse(text), "invalid XML at line "+want)
	}
}

func TestAlmostXMLReadsAsItsEscapedForm(t *testing.T) {
	meanings := map[string]string{
		"x": "x", "& ": "& ", "&&amp;": "&&", "R&D; ": "R&D; ", "?a=1&copy=2 ": "?a=1&copy=2 ", "&notit;": "&notit;", "&#;": "&#;", "&#+49;": "&#+49;",
		"&nbsp;": "\u00a0", "&deg;": "°", "&Omega;": "Ω", "&semi;": ";", "&amp;lt;": "&lt;", "&#X41;": "A", "\x01": "\x01", "\x00": "\x00", "&#27;": "\x1b",
	}
	pieces := slices.Sorted(maps.Keys(meanings))
	rapid.Check(t, func(t *rapid.T) {
		var want string
		content := several(t, 0, 6, "", func() string {
			piece := pick(t, pieces...)
			want += meanings[piece]
			return piece
		})
		text := `<a k="` + content + `">` + content + "</a>"
		root := parseXML(t, "\x02"+text+"\x1a")
		attribute, err := mustXPath(t, "a/@k").Value(root)
		require.NoError(t, err)
		require.Equal(t, []string{want, want}, []string{root.Text(), attribute.String()})
		require.Error(t, new(XML).Parse(text[:rapid.IntRange(0, len(text)-1).Draw(t, "length")]))
	})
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
