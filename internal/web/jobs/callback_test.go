package jobs

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/internal/monitor/notify"
)

func TestACallbackIsRetriedForTwoMinutesOnlyAfterATemporaryFailure(t *testing.T) {
	for code, want := range map[int]time.Duration{
		http.StatusServiceUnavailable: 123 * time.Second, http.StatusTooManyRequests: 123 * time.Second,
		http.StatusNotFound: 0, http.StatusNotImplemented: 0,
	} {
		var calls atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			calls.Add(1)
			w.Header().Set("Connection", "close") // an open connection would stop virtual time
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(code)
		}))
		synctest.Test(t, func(t *testing.T) {
			m := &Manager{options: Options{CallbackHosts: []string{server.Listener.Addr().String()}}, client: notify.NewClient(nil), ctx: t.Context()}
			start := time.Now()
			assert.Equal(t, &notify.StatusError{Code: code}, m.post(server.URL, Job{}))
			assert.Equal(t, want, time.Since(start), code)
		})
		server.Close()
		assert.Equal(t, want > 0, calls.Load() == 1+callbackRetries, code)
	}
}
