package api

import (
	"crypto/sha256"
	"net/http"
	"sync"
)

// keysKept is how many of the latest Once-Keys are remembered at least.
const keysKept = 50_000

// repeats refuses the copy of a change. Browsers and proxies send a request again, unasked, when its connection
// drops before the reply, and that would reboot a device twice. The header is not Idempotency-Key, which
// invites proxies to repeat.
type repeats struct {
	mu            sync.Mutex
	recent, older map[[sha256.Size]byte]bool
}

// refuseRepeat asks the whole of a cluster, where the copy may go to another node because the first has died.
func (a *API) refuseRepeat(v *visit) (err error) {
	key, first := v.request.Header.Get("Once-Key"), false
	if key == "" || v.reads() {
		return nil
	}
	if key = v.caller.String() + "\n" + key; a.Cluster == nil {
		first = a.repeats.note(key)
	} else {
		first, err = a.Cluster.First(v, key)
	}
	if first || err != nil {
		return err
	}
	problem := refuse(http.StatusConflict, "a request with this Once-Key has come before, and may have been carried out")
	problem.Title = "Repeated request"
	return problem
}

// note reports whether a key is new.
func (r *repeats) note(key string) bool {
	digest := sha256.Sum256([]byte(key))
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.recent[digest] || r.older[digest] {
		return false
	}
	if len(r.recent)%keysKept == 0 {
		r.recent, r.older = map[[sha256.Size]byte]bool{}, r.recent
	}
	r.recent[digest] = true
	return true
}
