package sandbox

import (
	"reflect"

	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/protocols/document"
)

// xmlReader is XML.parse and HTML.parse, and the methods of their nodes.
type xmlReader struct {
	sandbox   *Sandbox
	methods   *goja.Object
	documents readerPool[document.XML, *document.XML]
	paths     document.XPathCache
	nodes     arena[xmlNode]

	// A script mostly calls several methods on one row, and unwrapping the receiver allocates.
	lastReceiver *goja.Object
	lastNode     document.XMLNode
}

func (r *xmlReader) release() {
	r.documents.release()
	r.nodes.release()
	r.lastReceiver, r.lastNode = nil, document.XMLNode{}
}

func (r *xmlReader) newMethods() *goja.Object {
	return r.sandbox.Object(map[string]Function{
		"find": r.find, "findAll": r.findAll, "attr": r.attr, "evaluate": r.evaluate,
		"toString": func(c goja.FunctionCall) goja.Value { return r.sandbox.VM.ToValue(r.this(c).Text()) },
	})
}

func (r *xmlReader) parse(c goja.FunctionCall) goja.Value {
	d := r.documents.get()
	r.check(d.Parse(document.Trim(r.sandbox.text(c.Argument(0), "XML text"))))
	return r.wrap(d.Root())
}

func (r *xmlReader) parseHTML(c goja.FunctionCall) goja.Value {
	page := new(document.HTML)
	r.check(page.Parse(r.sandbox.text(c.Argument(0), "HTML text")))
	return r.wrap(page.Root())
}

func (r *xmlReader) check(err error) {
	if err != nil {
		panic(r.sandbox.Error("SyntaxError", err.Error()))
	}
}

func (r *xmlReader) wrap(n document.XMLNode) *goja.Object {
	object := r.sandbox.VM.NewDynamicObject(r.nodes.add(xmlNode{r, n}))
	Rethrow(object.SetPrototype(r.methods))
	return object
}

func (r *xmlReader) this(c goja.FunctionCall) document.XMLNode {
	object, ok := c.This.(*goja.Object)
	if ok && object == r.lastReceiver {
		return r.lastNode
	}
	if !ok || object.ExportType() != reflect.TypeFor[*xmlNode]() {
		panic(r.sandbox.Expected("to be called on an XML node", c.This))
	}
	r.lastReceiver, r.lastNode = object, object.Export().(*xmlNode).node
	return r.lastNode
}

func (r *xmlReader) path(c goja.FunctionCall) *document.XPath {
	path, err := r.paths.Compile(r.sandbox.text(c.Argument(0), "an XPath expression"))
	r.check(err)
	return path
}

func (r *xmlReader) find(c goja.FunctionCall) goja.Value {
	found, ok, err := r.path(c).Find(r.this(c))
	r.check(err)
	if !ok {
		return goja.Null()
	}
	return r.wrap(found)
}

func (r *xmlReader) findAll(c goja.FunctionCall) goja.Value {
	found, err := r.path(c).FindAll(nil, r.this(c))
	r.check(err)
	items := make([]any, len(found))
	for i, n := range found {
		items[i] = r.wrap(n)
	}
	return r.sandbox.VM.NewArray(items...)
}

func (r *xmlReader) evaluate(c goja.FunctionCall) goja.Value {
	v, err := r.path(c).Value(r.this(c))
	r.check(err)
	return r.sandbox.FromValue(v)
}

func (r *xmlReader) attr(c goja.FunctionCall) goja.Value {
	if text, ok := r.this(c).Attr(r.sandbox.text(c.Argument(0), "an attribute's name")); ok {
		return r.sandbox.fromText(text)
	}
	return goja.Null()
}

// xmlNode is a node as scripts see it. It is read-only.
type xmlNode struct {
	reader *xmlReader
	node   document.XMLNode
}

func (n *xmlNode) Get(key string) goja.Value {
	switch key {
	case "text":
		return n.reader.sandbox.fromText(n.node.Text())
	case "name":
		return n.reader.sandbox.VM.ToValue(n.node.Name())
	}
	return nil
}

func (*xmlNode) Has(key string) bool         { return key == "name" || key == "text" }
func (*xmlNode) Keys() []string              { return []string{"name", "text"} }
func (*xmlNode) Set(string, goja.Value) bool { return false }
func (n *xmlNode) Delete(key string) bool    { return !n.Has(key) }
