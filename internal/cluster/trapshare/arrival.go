package trapshare

import (
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/trap"
)

// A node that has died counts as running until its lease ends, so nothing may wait long for every receipt.
const (
	receiptWait = 500 * time.Millisecond // after this, an inform is answered for the nodes that have replied
	lateWait    = 5 * time.Second        // after this, a missing receipt is given up
	answerWait  = time.Minute            // after this, so is an inform whose logic has yet to run
)

// arrival is a datagram from this node's socket whose receipts are not all in. The Share's mutex guards it.
type arrival struct {
	sender  trap.Datagram // without its data
	began   time.Time
	timer   *time.Timer
	outcome trap.Outcome

	missingReceipts, missingAnswers int
	answer                          []byte
	refused                         bool // some node wants the inform sent again
	replied                         bool
}

// begin returns the id of a new arrival.
func (s *Share) begin(d trap.Datagram, nodes int) uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	id := s.lastID
	d.Data = ""
	s.arrivals[id] = &arrival{
		sender: d, began: time.Now(), missingReceipts: nodes, outcome: trap.Outcome{Reason: trap.UnknownSource},
		timer: time.AfterFunc(receiptWait, func() { s.update(id, func(a *arrival) { a.timer.Reset(lateWait) }) }),
	}
	return id
}

// note takes a receipt from any node, this one too.
func (s *Share) note(r *receipt) {
	s.update(r.ID, func(a *arrival) {
		if r.Final {
			a.missingAnswers--
			a.answer, a.refused = r.Answer, a.refused || len(r.Answer) == 0
			return
		}
		a.missingReceipts--
		if r.Inform {
			a.missingAnswers++
		}
		a.outcome = r.outcome().Merge(a.outcome)
	})
}

// update changes an arrival, and then does whatever has become due.
func (s *Share) update(id uint64, change func(*arrival)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.arrivals[id]
	if a == nil {
		return
	}
	change(a)
	age := time.Since(a.began)
	if a.missingReceipts <= 0 || age >= receiptWait {
		a.reply()
	}
	if (a.missingReceipts <= 0 || age >= lateWait) && a.missingAnswers <= 0 || age >= answerWait {
		a.timer.Stop()
		delete(s.arrivals, id)
		s.receiver.Count(a.sender.Source(), a.outcome)
	}
}

// reply sends the answer to an inform once all that took it are done, or else a v3 report.
func (a *arrival) reply() {
	switch {
	case a.replied:
	case a.outcome.Inform && a.missingAnswers == 0 && !a.refused:
		a.sender.Reply(a.answer)
		a.replied = true
	case len(a.outcome.Report) > 0:
		a.sender.Reply(a.outcome.Report)
		a.replied = true
	}
}
