package schedule

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestNodesSpreadTheirPhasesWheneverTheyStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for i, eighths := range []time.Duration{0, 4, 2, 6, 1, 5, 3, 7} {
			time.Sleep(1234 * time.Millisecond)
			epoch := epochFor(uint32(i + 1))
			assert.Equal(t, eighths*phaseStep/8, time.Duration(epoch.UnixNano())%phaseStep)
			assert.WithinRange(t, epoch, time.Now().Add(-phaseStep), time.Now())
		}
	})
}
