package sandbox

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

// jsonReader is JSON.parse.
type jsonReader struct {
	sandbox   *Sandbox
	lazy      bool // the running script cannot tell a lazyObject from a plain one
	documents readerPool[document.JSON, *document.JSON]
	objects   arena[lazyObject]
	members   []member // the block from which lazy objects take theirs
}

func (r *jsonReader) release() {
	r.documents.release()
	r.objects.release()
	clear(r.members)
	r.members = r.members[:0]
}

func (r *jsonReader) parse(c goja.FunctionCall) goja.Value {
	d := r.documents.get()
	if err := d.Parse(document.Trim(c.Argument(0).ToString().String())); err != nil {
		panic(r.sandbox.Error("SyntaxError", err.Error()))
	}
	result := r.build(d.Root())
	if _, ok := goja.AssertFunction(c.Argument(1)); ok {
		return call(r.sandbox.helpers.Get("revive"), result, c.Argument(1))
	}
	return result
}

func (r *jsonReader) build(n document.JSONNode) goja.Value {
	vm := r.sandbox.VM
	switch kind := n.Kind(); kind {
	case document.String:
		return r.sandbox.fromText(n.Text())
	case document.Number:
		return r.number(n)
	case document.True, document.False:
		return vm.ToValue(kind == document.True)
	case document.Array:
		return r.array(n)
	case document.Object:
		if r.lazy {
			return vm.NewDynamicObject(r.objects.add(lazyObject{reader: r, node: n}))
		}
		return r.fill(vm.NewObject(), n)
	}
	return goja.Null()
}

func (r *jsonReader) array(n document.JSONNode) *goja.Object {
	items := make([]any, 0, n.Len())
	for item := range n.Children() {
		items = append(items, r.build(item))
	}
	return r.sandbox.VM.NewArray(items...)
}

func (r *jsonReader) fill(object *goja.Object, n document.JSONNode) *goja.Object {
	for child := range n.Children() {
		Define(object, child.Key(), r.build(child))
	}
	return object
}

// number gives a BigInt for an integer, written as one, that a number cannot hold.
func (r *jsonReader) number(n document.JSONNode) goja.Value {
	raw := n.Raw()
	if len(raw) < len("9007199254740992") {
		if v := n.Value(); v.IsNumber() && (raw[0] != '-' || v != value.Int(0)) { // a Value has no negative zero
			return r.sandbox.FromValue(v)
		}
	} else if !strings.ContainsAny(raw, ".eE") {
		if whole, _ := new(big.Int).SetString(raw, 10); whole.CmpAbs(big.NewInt(maxExact)) > 0 {
			return r.sandbox.VM.ToValue(whole)
		}
	}
	f, _ := strconv.ParseFloat(raw, 64) // out of range is an infinity, as in JavaScript
	return r.sandbox.VM.ToValue(f)
}
