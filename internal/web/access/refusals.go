package access

import (
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/pollux-engine/pollux/protocols/value"
)

const (
	refusalsAtOnce = 100
	refusalPeriod  = time.Minute // after those, one more is listed each period
	maxRefusalText = 200         // bytes of one field
)

// refusals keeps a caller whose requests are refused from filling the audit log with them.
type refusals struct {
	mu     sync.Mutex
	byUser map[string]*refusalBudget
}

type refusalBudget struct {
	*rate.Limiter
	unlisted int
}

// admit shortens the entry of a refused request, and reports whether to list it. The first entry over the limit says
// that the next ones are only counted. The next entry that is listed gives that count.
func (r *refusals) admit(e *AuditEntry) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	budget := r.byUser[e.User]
	if budget == nil {
		budget = &refusalBudget{Limiter: rate.NewLimiter(rate.Every(refusalPeriod), refusalsAtOnce)}
		r.byUser[e.User] = budget
	}
	e.Element, e.Detail = value.Shorten(e.Element, maxRefusalText), value.Shorten(e.Detail, maxRefusalText)
	if !budget.Allow() {
		budget.unlisted++
		e.Detail += " (this user's next refusals are only counted)"
		return budget.unlisted == 1
	}
	if budget.unlisted > 1 {
		e.Detail += fmt.Sprintf(" (after %d refusals that are not listed)", budget.unlisted-1)
	}
	budget.unlisted = 0
	return true
}
