package sandbox

import (
	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/protocols/document"
)

const (
	maxScanned  = 48 // an object with more members is looked up by hash
	memberBlock = 2048
)

// plainOnly lists the words through which a script can reach what goja's dynamic objects lack: property attributes,
// symbol keys, private names, and the check against prototype cycles. A script with any of them gets plain objects.
func plainOnly() []string {
	return []string{
		"freeze", "seal", "preventExtensions", "definePropert", "__define", "Symbol", "Reflect", "Proxy",
		"__proto__", "setPrototypeOf", "extends", "eval", "Function",
	}
}

// lazyObject is a parsed JSON object that makes a member's value when it is first read. Most objects are only ever
// read, and building goja's hash table for each would cost more than all the rest of parsing.
type lazyObject struct {
	reader  *jsonReader
	node    document.JSONNode
	members []member     // nil until it is first used
	store   *goja.Object // holds the members instead, once they are changed or listed, or if there are many
}

type member struct {
	key   string
	node  document.JSONNode
	value goja.Value // nil until it is read
}

// reserve returns an empty list with capacity for count members. The next call returns the same memory unless commit is
// called first.
func (r *jsonReader) reserve(count int) []member {
	if cap(r.members)-len(r.members) < count {
		r.members = make([]member, 0, max(count, memberBlock))
	}
	return r.members[len(r.members):]
}

func (r *jsonReader) commit(members []member) []member {
	r.members = r.members[:len(r.members)+len(members)]
	return members
}

// object returns an object of members that come from reserve and have their values.
func (r *jsonReader) object(members []member) *goja.Object {
	if r.lazy && len(members) > 0 && len(members) <= maxScanned {
		return r.sandbox.VM.NewDynamicObject(r.objects.add(lazyObject{reader: r, members: r.commit(members)}))
	}
	defer clear(members)
	object := r.sandbox.VM.NewObject()
	for _, m := range members {
		Define(object, m.key, m.value)
	}
	return object
}

func (o *lazyObject) index() {
	r := o.reader
	members := r.reserve(maxScanned)
	for child := range o.node.Children() {
		if len(members) == maxScanned {
			clear(members)
			o.store = r.fill(r.sandbox.VM.CreateObject(nil), o.node)
			return
		}
		members = append(members, member{key: child.Key(), node: child})
	}
	o.members = r.commit(members)
}

func (o *lazyObject) read(m *member) goja.Value {
	if m.value == nil {
		m.value = o.reader.build(m.node)
	}
	return m.value
}

// stored moves the members to a plain object, which knows how keys are ordered.
func (o *lazyObject) stored() *goja.Object {
	if o.members == nil && o.store == nil {
		o.index()
	}
	if o.store == nil {
		o.store = o.reader.sandbox.VM.CreateObject(nil)
		for i := range o.members {
			Define(o.store, o.members[i].key, o.read(&o.members[i]))
		}
	}
	return o.store
}

func (o *lazyObject) Get(key string) goja.Value {
	if o.members == nil && o.store == nil {
		o.index()
	}
	if o.store != nil {
		return o.store.Get(key)
	}
	for i := len(o.members) - 1; i >= 0; i-- { // of a repeated key, the last one counts
		if m := &o.members[i]; m.key == key {
			return o.read(m)
		}
	}
	return nil
}

func (o *lazyObject) Has(key string) bool               { return o.Get(key) != nil }
func (o *lazyObject) Set(key string, v goja.Value) bool { return o.stored().Set(key, v) == nil }
func (o *lazyObject) Delete(key string) bool            { return o.stored().Delete(key) == nil }
func (o *lazyObject) Keys() []string                    { return o.stored().Keys() }
