package pdu

import (
	"iter"
	"slices"
)

// Binding is a variable binding: an OID with its value.
type Binding struct {
	Name OID
	Value
}

// Compare orders bindings by their names.
func (b Binding) Compare(other Binding) int { return b.Name.Compare(other.Name) }

// Append appends b, encoded as an item of a List.
func (b Binding) Append(to []byte) []byte {
	to = appendHeader(to, tagSequence, itemSize(len(b.Name))+itemSize(len(b.Data)))
	return appendItem(appendItem(to, byte(ObjectIdentifier), string(b.Name)), byte(b.Type), b.Data)
}

// List is a list of bindings, encoded. A request that is sent again and again needs its List made only once.
type List string

// ListOf encodes bindings.
func ListOf(bindings ...Binding) List {
	out := make([]byte, 0, 512)
	for _, b := range bindings {
		out = b.Append(out)
	}
	return List(out)
}

// Names encodes the bindings of a read request.
func Names(names ...OID) List {
	out := make([]byte, 0, 512)
	for _, name := range names {
		out = Binding{name, Value{Type: Null}}.Append(out)
	}
	return List(out)
}

// Cut returns the first binding and the others. It reports false at the end of the list, or at bytes that are no binding.
func (l List) Cut() (first Binding, rest List, ok bool) {
	tag, pair, others, ok := cut(string(l))
	if !ok || tag != tagSequence {
		return Binding{}, l, false
	}
	tag, name, value, ok := cut(pair)
	if !ok || tag != byte(ObjectIdentifier) || name == "" || name[len(name)-1] >= 0x80 {
		return Binding{}, l, false
	}
	size, start, ok := header(value)
	if !ok || value[0] == 0 {
		return Binding{}, l, false
	}
	// Some agents claim one byte too many for an OctetString. gosnmp accepts that too.
	excess := size - (len(value) - start)
	if excess != 0 && (excess != 1 || Type(value[0]) != OctetString) {
		return Binding{}, l, false
	}
	return Binding{OID(name), Value{Type(value[0]), value[start:]}}, List(others), true
}

// All returns the bindings in order.
func (l List) All() iter.Seq[Binding] {
	return func(yield func(Binding) bool) {
		for {
			b, rest, ok := l.Cut()
			if !ok || !yield(b) {
				return
			}
			l = rest
		}
	}
}

// Slice returns the bindings.
func (l List) Slice() []Binding { return slices.Collect(l.All()) }

func (l List) valid() bool {
	for ok := true; ok; {
		_, l, ok = l.Cut()
	}
	return l == ""
}
