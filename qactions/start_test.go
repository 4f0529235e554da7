package qactions

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAStartErrorClearsByItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(Settings{InProcess: true, Start: -1, MinAvailable: -1})
		defer pool.Close()
		pool.mu.Lock()
		pool.failToStart("was not ready within 10s", false, time.Now())
		pool.mu.Unlock()
		assert.Equal(t, Status{StartError: "no script worker could start: it was not ready within 10s"}, pool.Status())
		time.Sleep(startRetry + time.Second)
		assert.Equal(t, Status{Workers: 1}, pool.Status())
	})
}

func TestADeferredPoolStartsItsWorkersOnceWhenItIsPrepared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(Settings{InProcess: true, Deferred: true, Start: 2})
		defer pool.Close()
		time.Sleep(time.Minute)
		assert.Zero(t, pool.Status().Workers)
		pool.Prepare()
		pool.Prepare()
		assert.Equal(t, 2, pool.Status().Workers)
	})
}
