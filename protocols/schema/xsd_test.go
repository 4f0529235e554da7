package schema

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/lib/markup"
)

func byName(nodes []*markup.Node) map[string]*markup.Node {
	named := map[string]*markup.Node{}
	for _, n := range nodes {
		named[n.Attr("name").Value()] = n
	}
	return named
}

// xsdWalk reads the XSD back, and compares each declaration with its entry in the table.
type xsdWalk struct {
	*testing.T
	types map[string]*markup.Node
}

func TestTheXSDAllowsWhatTheTableAllows(t *testing.T) {
	table := NewTable(Syntax{Types: []string{"toy"}, Tags: []Entries{GroupItem("Toy", "a toy"), In("Params/Param", Attr("options", Count(), ""))}})
	text, err := markup.Decode(table.XSD(""))
	require.NoError(t, err)
	root, malformed := markup.Parse(text)
	require.Nil(t, malformed)
	xsdWalk{t, byName(root.All("simpleType"))}.element(root.Child("element"), &table.root)
}

func (w xsdWalk) element(n *markup.Node, e *entry) {
	body := n.Child("complexType")
	if extension := body.Child("simpleContent", "extension"); extension != nil {
		w.values(extension.Attr("base"), e)
		body = extension
	}
	tags, attrs := byName(append(body.All("all", "element"), body.All("choice", "element")...)), byName(body.All("attribute"))
	for i := range e.parts {
		part := &e.parts[i]
		require.Equal(w, i, e.find(part.name, part.isAttr), "%s stands twice in %s", part.name, e.name)
		declared := tags[part.name]
		if part.isAttr {
			declared = attrs[part.name]
		}
		require.Equal(w, part.use != refused, declared != nil, "%s in %s", part.name, e.name)
		if part.use == run && part.isAttr {
			assert.Equal(w, part.required, declared.Attr("use").Given(), part.name)
			w.values(declared.Attr("type"), part)
		} else if part.use == run {
			w.element(declared, part)
		}
	}
}

func (w xsdWalk) values(typeName *markup.Node, e *entry) {
	k := e.kind
	if k.options || k.valid == nil && k.words == nil {
		assert.Equal(w, "xs:string", typeName.Text)
		return
	}
	patterns := w.types[typeName.Text].All("union", "simpleType", "restriction", "pattern")
	require.Len(w, patterns, 1, e.name)
	pattern := regexp.MustCompile("^" + patterns[0].Attr("value").Text + "$")
	samples := []string{"7", "-1", "-7", "1.5", "nonsense", "TRUE", "Loop"}
	for _, word := range k.words {
		samples = append(samples, word.text)
	}
	for _, sample := range samples {
		word := k.lookup(sample)
		assert.Equal(w, word != nil && word.use != refused || k.valid != nil && k.valid(sample), pattern.MatchString(sample), "%s in %s", sample, e.name)
	}
}
