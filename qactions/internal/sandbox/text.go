package sandbox

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/htmlindex"
)

// textNatives returns the Go functions behind TextEncoder and TextDecoder.
func (s *Sandbox) textNatives() *goja.Object {
	return s.Object(map[string]Function{
		"encode":     func(c goja.FunctionCall) goja.Value { return s.fromBytes([]byte(c.Argument(0).String())) },
		"encodingOf": s.encodingOf,
		"decode":     s.decode,
	})
}

func (s *Sandbox) fromBytes(data []byte) goja.Value {
	array, err := s.VM.New(s.globals.Get("Uint8Array"), s.VM.ToValue(s.VM.NewArrayBuffer(data)))
	Rethrow(err)
	return array
}

// encodingOf returns the name of the encoding with a label. iso-2022-jp has a state, which a stream would lose.
func (s *Sandbox) encodingOf(c goja.FunctionCall) goja.Value {
	label := c.Argument(0).String()
	if encoding, err := htmlindex.Get(label); err == nil {
		if name, _ := htmlindex.Name(encoding); name != "replacement" && name != "iso-2022-jp" {
			return s.VM.ToValue(name)
		}
	}
	panic(s.Error("RangeError", fmt.Sprintf("TextDecoder does not know the encoding %.40q", label)))
}

// decode takes an encoding's name, bytes, whether they are the last, and whether bad ones throw.
// It returns the text and how many bytes that took.
func (s *Sandbox) decode(c goja.FunctionCall) goja.Value {
	name, data := c.Argument(0).String(), s.bytes(c.Argument(1))
	encoding, _ := htmlindex.Get(name)
	text := make([]byte, utf8.UTFMax*(len(data)+1))
	size, used, _ := encoding.NewDecoder().Transform(text, data, c.Argument(2).ToBoolean()) // it stops only at a cut character
	text = text[:size]
	if c.Argument(3).ToBoolean() && bytes.ContainsRune(text, utf8.RuneError) {
		if again, err := encoding.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, data[:used]) {
			panic(s.Error("TypeError", "the bytes are not valid "+name))
		}
	}
	return s.VM.NewArray(string(text), used)
}
