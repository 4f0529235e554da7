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
	refusalPeriod  = time.Minute // for each further one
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

// admit cuts the entry of a refused request short, and reports whether it is to be listed. The first that is over the
// limit says so, and the next that is listed says how many were not.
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
