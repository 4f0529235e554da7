package stream

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/protocols"
)

func TestNumbersFromTheClockAreNotReused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var links []Seq
		record := func(r *Recorder) {
			j := r.NewLog(&protocols.Protocol{})
			defer j.Close()
			first := j.Add(&Entry{Type: Log, Text: "first"})
			second := j.Add(&Entry{Type: Log, Parent: first, Text: "second"})
			assert.Len(t, j.Exchange(second), 2)
			assert.Len(t, j.Events(0, 0), 2)
			assert.Less(t, second, Seq(1e15))
			for _, old := range links {
				assert.Empty(t, j.Exchange(old))
				assert.Greater(t, first, old)
			}
			links = append(links, first, second)
		}
		r := NewRecorder(0).NumberFromClock()
		record(r)
		record(r) // a reload within the same instant
		time.Sleep(time.Millisecond)
		record(NewRecorder(0).NumberFromClock())
	})
}
