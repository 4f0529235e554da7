package reader

// retestWalks is the number of walks after which full-size requests are tried again. The agent may have been upgraded,
// or its replies may only have been lost.
const retestWalks = 200

// Sizer remembers how large the requests for one table of one agent may be. Sizes count values. The zero value sets no
// limit. One walk at a time may use it.
//
// Silence may mean that a reply was too large, or that the agent is down. So after silence the next request is for one
// value. If that is answered, the size doubles with each reply, until it is back where it was or meets silence again.
// Only then is a smaller size kept. That usually costs two timeouts, where halving would cost one for each step.
type Sizer struct {
	limit  int  // the size that is kept, or 0
	noBulk bool // the agent answers GetNext and ignores GetBulk
	walks  int  // since a limit or noBulk was set

	trial    int   // the size of the next request while a search goes on, or 0
	answered shape // the largest request of the search that was answered
	failed   shape // a request that has just failed; if the trial is answered now, its size is kept
}

// shape is what a Sizer knows of a request.
type shape struct {
	values int
	bulk   bool
}

func (s *Sizer) startWalk() {
	if s.limit == 0 && !s.noBulk {
		return
	}
	s.walks++
	if s.walks >= retestWalks {
		*s = Sizer{}
	}
}

// next returns how many of the wanted values the next request may ask for, and whether it may be a GetBulk.
func (s *Sizer) next(wanted int) shape {
	for _, bound := range [...]int{s.limit, s.trial} {
		if bound > 0 {
			wanted = min(wanted, bound)
		}
	}
	return shape{wanted, !s.noBulk && !s.testingBulk()}
}

// testingBulk reports whether the first GetBulk of a search has met silence where a GetNext was answered.
func (s *Sizer) testingBulk() bool {
	return s.failed.bulk && s.answered.values > 0 && !s.answered.bulk
}

// succeeded notes a reply. full is the size of the walk's requests when nothing limits them. A reply that is not
// typical says nothing about how large the others can be.
func (s *Sizer) succeeded(request shape, full int, typical bool) {
	switch {
	case s.trial == 0:
	case s.testingBulk():
		*s = Sizer{limit: s.limit, noBulk: true}
	case s.failed.values > 0:
		*s = Sizer{limit: s.trial, noBulk: s.noBulk}
	case !typical:
	case request.values >= full || s.limit > 0 && request.values >= s.limit && (request.bulk || s.noBulk):
		s.endSearch()
	case request.values > s.answered.values || request.bulk && !s.answered.bulk:
		s.answered, s.trial = request, 2*request.values
	}
}

// tooBig notes that the agent refused a request for its size. It reports whether a smaller one is possible.
func (s *Sizer) tooBig(request shape) bool {
	s.endSearch()
	if request.values > 1 {
		s.trial, s.failed = request.values/2, request
	}
	return request.values > 1
}

// silent notes a timeout. It reports whether a smaller request is possible.
func (s *Sizer) silent(request shape) bool {
	switch {
	case request.values == 1:
		s.endSearch()
		return false
	case s.failed.values > 0 && s.answered.values > 0: // that size was answered only because its reply was short
		s.trial, s.failed = request.values/2, request
	case s.answered.values > 0 && (s.answered.values < request.values || request.bulk && !s.answered.bulk):
		s.trial, s.failed = s.answered.values, request
	default:
		s.endSearch()
		s.trial = 1
	}
	return true
}

func (s *Sizer) endSearch() { s.trial, s.answered, s.failed = 0, shape{}, shape{} }
