package writes

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
)

func TestTheBusiestElementLosesItsOldestFinishedWrites(t *testing.T) {
	x, made, deleted := newIndex(), 0, 0
	add := func(element string, count int, o engine.Outcome) {
		for range count {
			made++
			e := &entry{Write: Write{ID: fmt.Sprintf("%09d", made), Element: element, Outcome: o}}
			x.add(e)
			if o.Final {
				x.finish(e)
			}
			deleted += len(x.prune())
		}
	}
	finished := engine.Outcome{Final: true}
	add("quiet", 100, finished)
	add("busy", 1, engine.Outcome{Busy: true})
	add("busy", 1, engine.Outcome{Final: true, Interrupted: true})
	add("busy", 3*maxShared, finished)

	busy := x.byElement["busy"].entries
	assert.Len(t, x.byElement["quiet"].entries, 100)
	assert.True(t, busy[0].Busy && busy[1].Interrupted, "what is unfinished, or in no alarm yet, stays")
	assert.Equal(t, fmt.Sprintf("%09d", made), busy[len(busy)-1].ID)
	assert.InDelta(t, maxShared*0.925, len(x.byID), maxShared*0.075+2*alwaysKept+1)
	assert.Equal(t, made-deleted, len(x.byID))

	for i := range 3000 {
		add(fmt.Sprint("element ", i), 2*alwaysKept, finished)
	}
	assert.LessOrEqual(t, len(x.byID), maxShared+3002*alwaysKept+1)
	for element, h := range x.byElement {
		assert.GreaterOrEqual(t, len(h.entries), alwaysKept)
		x.drop(element)
	}
	assert.Equal(t, newIndex(), x)
}
