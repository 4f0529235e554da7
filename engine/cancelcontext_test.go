package engine

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCancelContextEndsWhatDerivesFromIt(t *testing.T) {
	var s cancelContext
	kept, release := context.WithCancel(&s)
	defer release()
	_, drop := context.WithCancel(&s)
	drop()
	assert.Len(t, s.after, 1, "a context that has ended leaves nothing behind")
	assert.NoError(t, kept.Err())

	s.cancel()
	s.cancel()
	assert.ErrorIs(t, s.Err(), context.Canceled)
	assert.ErrorIs(t, kept.Err(), context.Canceled)

	late := make(chan struct{})
	stop := s.AfterFunc(func() { close(late) })
	<-late
	assert.False(t, stop())
}
