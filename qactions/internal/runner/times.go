package runner

import (
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/qactions/internal/sandbox"
	"github.com/pollux-engine/pollux/qactions/internal/view"
)

const (
	// earliest is the start of 1971 in Unix milliseconds. What lies before is seconds by mistake, or a clock that was never set.
	earliest = int64(365 * 24 * time.Hour / time.Millisecond)

	latest = 8.64e15 // of a Date
)

// timestamp returns the time that an optional argument gives a write.
func (env *environment) timestamp(v goja.Value) view.Time {
	if sandbox.Absent(v) || goja.IsNull(v) {
		return view.Now
	}
	if date, ok := v.(*goja.Object); !goja.IsNumber(v) && (!ok || date.ClassName() != "Date") {
		panic(env.Expected("a time: a Date, or milliseconds since 1970", v))
	}
	ms := v.ToFloat()
	if math.IsNaN(ms) || ms > latest {
		env.throw("RangeError", "expected a time, but got an invalid date")
	} else if ms < float64(earliest) {
		env.throw("RangeError", "expected a time after 1970, but got %.0f milliseconds; multiply Unix seconds by 1000", ms)
	}
	return view.Time(ms)
}
