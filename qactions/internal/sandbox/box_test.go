package sandbox

import (
	"strings"
	"testing"

	"github.com/dop251/goja"
	"github.com/stretchr/testify/assert"
)

func TestBoxedValuesDoNotChangeWithTheBox(t *testing.T) {
	checkBox(t, "", "short", "é", strings.Repeat("long", 10), "last")
	checkBox[int64](t, 0, 7, -300, 1<<40, 1)
	checkBox(t, 0.5, -1e300, 2.25)
}

func checkBox[T string | int64 | float64](t *testing.T, contents ...T) {
	var b box[T]
	var made []goja.Value
	vm := goja.New()
	for _, content := range contents {
		made = append(made, b.value(vm, content))
	}
	for i, content := range contents {
		assert.Equal(t, content, made[i].Export())
	}
}
