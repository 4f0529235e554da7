package markup

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxDepth is how deeply tags may nest.
const MaxDepth = 1000

// Problem says where and why a file is not well-formed XML.
type Problem struct {
	At      int // a byte offset
	Message string
	TooDeep bool
}

type parser struct {
	text  *Text
	root  *Node
	open  []*Node
	texts [][]byte // of the open tags, by depth; reused

	// Later passes walk the tree many times. They go faster when its nodes lie in file order and share their names.
	spare []Node
	names map[string]string
}

func (p *parser) newNode(name string, at int) *Node {
	if len(p.spare) == 0 {
		p.spare = make([]Node, 256)
	}
	n := &p.spare[0]
	p.spare = p.spare[1:]
	n.Name, n.At = p.names[name], at
	if n.Name == "" {
		n.Name, p.names[name] = name, name
	}
	return n
}

// Parse returns the root tag, which is nil in a file without tags. Comments, namespaces and text outside the root are left out.
func Parse(text *Text) (*Node, *Problem) {
	decoder := xml.NewDecoder(strings.NewReader(text.Content))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	p := parser{text: text, names: map[string]string{}}
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.RawToken()
		to := int(decoder.InputOffset())
		if err != nil {
			return p.finish(err, to)
		}
		var problem *Problem
		switch token := token.(type) {
		case xml.StartElement:
			problem = p.start(token, from, to)
		case xml.EndElement:
			problem = p.end(token.Name.Local, from)
		case xml.CharData:
			p.addText(token, from)
		}
		if problem != nil {
			return nil, problem
		}
	}
}

func (p *parser) finish(err error, at int) (*Node, *Problem) {
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return nil, &Problem{At: max(at-1, 0), Message: syntax.Msg}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return nil, &Problem{At: at, Message: strings.TrimPrefix(err.Error(), "xml: ")}
	case len(p.open) > 0:
		last := p.open[len(p.open)-1]
		return nil, &Problem{At: last.At, Message: last.Label() + " is never closed"}
	}
	return p.root, nil
}

func (p *parser) start(token xml.StartElement, from, to int) *Problem {
	n, depth := p.newNode(token.Name.Local, from), len(p.open)
	switch {
	case depth == MaxDepth:
		return &Problem{At: from, Message: fmt.Sprintf("tags are nested more than %d levels deep", MaxDepth), TooDeep: true}
	case depth > 0:
		n.Parent = p.open[depth-1]
		n.Parent.Children = append(n.Parent.Children, n)
	case p.root != nil:
		return &Problem{At: from, Message: fmt.Sprintf("%s stands after the end of %s", n.Label(), p.root.Label())}
	default:
		p.root = n
	}
	if depth == len(p.texts) {
		p.texts = append(p.texts, nil)
	}
	p.open, p.texts[depth] = append(p.open, n), p.texts[depth][:0]
	return p.attributes(n, token.Attr, p.text.Content[:to])
}

// attributes finds each attribute in the tag's own text, since the decoder gives no offsets.
func (p *parser) attributes(n *Node, attrs []xml.Attr, source string) *Problem {
	at, seen := n.At, map[xml.Name]bool{}
	for _, attr := range attrs {
		opening := at + strings.IndexAny(source[at:], `"'`)
		name := at + strings.LastIndex(source[at:opening], attr.Name.Local)
		at = opening + 2 + strings.IndexByte(source[opening+1:], source[opening])
		if seen[attr.Name] {
			return &Problem{At: name, Message: fmt.Sprintf("%s has the attribute %s twice", n.Label(), attr.Name.Local)}
		}
		seen[attr.Name] = true
		if strings.ContainsAny(source[opening:at], "\n\t") { // XML reads these as spaces, unless they are written as &#10;
			attr.Value = strings.NewReplacer("\n", " ", "\t", " ").Replace(attr.Value)
		}
		if attr.Name.Space == "" && attr.Name.Local != "xmlns" {
			a := p.newNode(attr.Name.Local, name)
			a.Text, a.Parent, a.IsAttr = attr.Value, n, true
			n.Attrs = append(n.Attrs, a)
		}
	}
	return nil
}

func (p *parser) end(name string, at int) *Problem {
	depth := len(p.open) - 1
	if depth < 0 {
		return &Problem{At: at, Message: fmt.Sprintf("</%s> closes nothing", name)}
	}
	n := p.open[depth]
	if n.Name != name {
		line, _ := p.text.Position(n.At)
		return &Problem{At: at, Message: fmt.Sprintf("</%s> stands where %s of line %d must be closed", name, n.Label(), line)}
	}
	n.Text, p.open = string(p.texts[depth]), p.open[:depth]
	return nil
}

func (p *parser) addText(text []byte, at int) {
	depth := len(p.open) - 1
	if depth < 0 {
		return
	}
	if n := p.open[depth]; n.BodyAt == 0 && strings.TrimSpace(string(text)) != "" {
		const cdata = "<![CDATA["
		if strings.HasPrefix(p.text.Content[at:], cdata) {
			at += len(cdata)
		}
		n.BodyAt, n.Lead = at, len(p.texts[depth])
	}
	p.texts[depth] = append(p.texts[depth], text...)
}
