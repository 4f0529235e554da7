package devices

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheFirstReceiverIsFlaky(t *testing.T) {
	for number, want := range map[int][]string{1: {"good", "busy", "good", "cut", "good", "silent", "good"}, 2: {"good"}} {
		synctest.Test(t, func(t *testing.T) {
			receiver, began := NewReceiver(number), time.Now()
			var seen []string
			for time.Since(began) < time.Minute {
				seen = append(seen, ask(t, receiver))
				time.Sleep(2 * time.Second)
			}
			assert.Equal(t, want, slices.Compact(seen))
		})
	}
}

func ask(t *testing.T, receiver *Receiver) string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	reply := httptest.NewRecorder()
	receiver.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodGet, "/status.txt", nil))
	switch {
	case ctx.Err() != nil:
		return "silent"
	case reply.Code == http.StatusServiceUnavailable:
		return "busy"
	case int64(reply.Body.Len()) < reply.Result().ContentLength:
		return "cut"
	}
	return "good"
}
