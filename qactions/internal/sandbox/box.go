package sandbox

import (
	"unsafe"

	"github.com/dop251/goja"
)

// box makes goja's strings and numbers with one allocation instead of two. The only way to make one is ToValue, which
// takes an interface and copies what that holds. A box is one such interface, whose content is overwritten each time.
type box[T string | int64 | float64] struct {
	content T
	wrapped any // points to content
}

func (b *box[T]) value(vm *goja.Runtime, content T) goja.Value {
	if b.wrapped == nil {
		b.wrapped = content
		(*[2]unsafe.Pointer)(unsafe.Pointer(&b.wrapped))[1] = unsafe.Pointer(&b.content) // an interface is a type and a pointer
	}
	b.content = content
	return vm.ToValue(b.wrapped)
}
