package stream

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/pollux-engine/pollux/internal/lib/mask"
)

// Journal holds one element's events and knows its secrets. It is safe for concurrent use.
type Journal struct {
	recorder *Recorder
	catalog  *catalog
	upToDate atomic.Pointer[mask.Masker] // nil when a secret or traffic has arrived since it was made

	mu           sync.Mutex
	ring         ring
	lastRoot     Seq           // the start of the newest poll or set
	watchedUntil int64         // Unix nanoseconds; 0 when nobody reads
	wake         chan struct{} // closed at the next change; nil when no follower waits
	shelved      *shelves      // nil until there is a failure or a set
	allotted     int
	closed       bool
	secrets      mask.Secrets
	searched     Seq   // traffic up to here has been searched for secrets
	tape         *Tape // nil unless all traffic is being kept
}

// Close ends every Follow and gives the journal's share of the budget back. Its events can still be read.
func (j *Journal) Close() {
	j.recorder.remove(j)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.closed = true
	j.wakeFollowers()
}

// Add records an event and returns its number. It never waits for a follower.
func (j *Journal) Add(e *Entry) Seq {
	at := e.Time
	if at.IsZero() {
		at = time.Now()
	}
	if e.Type == Response && j.catalog.session(e.ID).rare {
		j.learnFromReply(e)
	}
	buf := j.recorder.buffers.Get().(*[]byte)
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.watchedUntil != 0 && at.UnixNano() > j.watchedUntil {
		j.watchedUntil = 0
		j.fit()
	}
	seq := j.ring.next
	if e.Parent == 0 && (e.Type == Timer || e.Type == Set) {
		j.ring.protected, j.lastRoot = j.lastRoot, seq
	}
	*buf = appendEntry((*buf)[:0], seq, e, at, len(e.Body), j.limits())
	j.shelve(seq, e, *buf)
	j.ring.add(*buf)
	if j.tape != nil {
		j.tape.add(seq, e, at)
	}
	if mayHoldSecrets(e.Type) && j.upToDate.Load() != nil {
		j.upToDate.Store(nil)
	}
	j.wakeFollowers()
	j.recorder.buffers.Put(buf)
	return seq
}

// End completes an Open event with its times and changes.
func (j *Journal) End(seq Seq, waited, took time.Duration, changes []Change, changed int) {
	buf := j.recorder.buffers.Get().(*[]byte)
	j.mu.Lock()
	defer j.mu.Unlock()
	*buf = appendOutcome((*buf)[:0], waited, took, changes, changed, j.limits())
	j.ring.end(seq, *buf)
	for s := range j.shelved.each {
		s.end(seq, *buf)
	}
	j.wakeFollowers()
	j.recorder.buffers.Put(buf)
}

// shelve keeps a copy of an error with what led to it, and of a user's set with what came of it.
func (j *Journal) shelve(seq Seq, e *Entry, data []byte) {
	isSet := e.Type == Set && e.Parent == 0
	if j.shelved == nil {
		if !isSet && e.Type != Error {
			return
		}
		j.shelved = new(shelves)
	}
	if isSet {
		j.shelved.sets.add(chain{kinds{uint64(e.ID), uint64(e.ID)}, []record{{seq: seq, data: string(data)}}}, j.share())
	} else if c := j.shelved.sets.holding(e.Parent); c != nil {
		j.shelved.sets.extend(c, record{seq: seq, data: string(data)}, j.share())
	}
	if e.Type == Error {
		causes := j.ancestry(e.Parent)
		j.shelved.failures.add(chain{j.failureKinds(e, causes), append(causes, record{seq: seq, data: string(data)})}, j.share())
	}
}

// failureKinds sorts a failure. The messages of its repeats may differ in port numbers, times and positions.
func (j *Journal) failureKinds(e *Entry, causes []record) (k kinds) {
	var parent decoded
	if len(causes) > 0 {
		parent = causes[len(causes)-1].decode(j.catalog)
	}
	hash := fnv.New64a()
	fmt.Fprintln(hash, e.Cause, e.ID, parent.ID, parent.Status)
	k[sameSource] = hash.Sum64()
	hash.Write([]byte(strings.Join(strings.FieldsFunc(clip(e.Text, 256), unicode.IsDigit), "")))
	k[sameThing] = hash.Sum64()
	return k
}

// ancestry returns a record after its nearest ancestors, as far as they are still held.
func (j *Journal) ancestry(seq Seq) (records []record) {
	for len(records) < maxChainLength {
		r, ok := j.find(seq)
		if !ok {
			break
		}
		records = append(records, r)
		seq = r.decode(j.catalog).Parent
	}
	slices.Reverse(records)
	return records
}

func (j *Journal) find(seq Seq) (record, bool) {
	if j.ring.has(seq) {
		return j.ring.get(seq), true
	}
	for s := range j.shelved.each {
		if c := s.holding(seq); c != nil {
			return *c.find(seq), true
		}
	}
	return record{}, false
}

func (j *Journal) wakeFollowers() {
	if j.wake != nil {
		close(j.wake)
		j.wake = nil
	}
}

// share returns how many bytes the journal may use now.
func (j *Journal) share() int {
	if j.watchedUntil != 0 {
		return max(j.allotted, watchedShare)
	}
	return j.allotted
}

func (j *Journal) limits() limits { return limitsFor(j.share()) }

// fit holds everything to the current share.
func (j *Journal) fit() {
	share := j.share()
	j.ring.setLimit(share * 7 / 8) // the rest is for its slots
	for s := range j.shelved.each {
		if s.size() > shelfSize(share) { // shorter bodies are better than lost errors
			for r := range s.records {
				r.recode(j.catalog, j.limits(), func(text string) string { return text })
			}
		}
		s.trim(share)
	}
}

func (j *Journal) allot(share int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.allotted = share
	j.fit()
}

func (j *Journal) watchUntil(until int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	changed := (until == 0) != (j.watchedUntil == 0)
	if j.watchedUntil = until; changed {
		j.fit()
	}
}
