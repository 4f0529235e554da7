package lock

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWaitersGetTheMutexOneAtATimeAndInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New()
		m.Lock()
		var order []int
		for i := range 3 {
			go func() {
				m.Lock()
				defer m.Unlock()
				order = append(order, i)
				time.Sleep(time.Second)
			}()
			synctest.Wait()
		}
		assert.Empty(t, order)

		began := time.Now()
		m.Unlock()
		m.Lock()
		assert.Equal(t, []int{0, 1, 2}, order)
		assert.Equal(t, 3*time.Second, time.Since(began))
	})
}

func TestAWaiterWhoseContextEndsDoesNotHoldTheMutex(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New()
		require.NoError(t, m.LockContext(t.Context()))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, m.LockContext(ctx), context.DeadlineExceeded)

		m.Unlock()
		assert.NoError(t, m.LockContext(t.Context()))
	})
}

func TestAnEndedContextNeverGetsAFreeMutex(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m := New()
	for range 100 { // a select alone would choose at random
		require.ErrorIs(t, m.LockContext(ctx), context.Canceled)
	}
}
