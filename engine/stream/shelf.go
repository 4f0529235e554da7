package stream

import "slices"

const (
	maxChains      = 128
	maxChainLength = 48
	recordOverhead = 48 // what a shelved record costs beside its bytes
)

// shelf keeps copies of chains of records that should outlive the ring. When it is full, the kind of chain that
// it has most of gives way, so an endless repeat does not push out what happened once.
type shelf struct {
	chains []chain // oldest first
	newest Seq     // no record here is newer
}

// shelves are a journal's two.
type shelves struct{ failures, sets shelf }

// each yields both, or none when s is nil.
func (s *shelves) each(yield func(*shelf) bool) {
	if s != nil && yield(&s.failures) {
		yield(&s.sets)
	}
}

// chain is an error with its ancestors, or a user's set with its descendants, oldest first.
type chain struct {
	kinds   kinds
	records []record
}

// kinds sort chains in two ways.
type kinds [2]uint64

const (
	sameThing  = iota // equal for repeats
	sameSource        // equal also when only the wording differs
)

func (c *chain) size() (bytes int) {
	for _, r := range c.records {
		bytes += len(r.data) + len(r.end) + recordOverhead
	}
	return bytes
}

func (c *chain) find(seq Seq) *record {
	if seq > c.records[len(c.records)-1].seq {
		return nil
	}
	for i := range c.records {
		if c.records[i].seq == seq {
			return &c.records[i]
		}
	}
	return nil
}

// shelfSize returns how many bytes a shelf may hold, given its journal's share.
func shelfSize(share int) int { return max(share/4, 4<<10) }

func (s *shelf) size() (bytes int) {
	for i := range s.chains {
		bytes += s.chains[i].size()
	}
	return bytes
}

func (s *shelf) add(c chain, share int) {
	s.chains = append(s.chains, c)
	s.newest = c.records[len(c.records)-1].seq
	s.trim(share)
}

// holding returns the newest chain with that record, or nil.
func (s *shelf) holding(seq Seq) *chain {
	if seq == 0 || seq > s.newest {
		return nil
	}
	for i := len(s.chains) - 1; i >= 0; i-- {
		if s.chains[i].find(seq) != nil {
			return &s.chains[i]
		}
	}
	return nil
}

// extend adds a record to one of the shelf's chains, unless that is long enough already.
func (s *shelf) extend(c *chain, r record, share int) {
	if len(c.records) < maxChainLength && c.size() < shelfSize(share)/2 {
		c.records, s.newest = append(c.records, r), r.seq
		s.trim(share)
	}
}

func (s *shelf) end(seq Seq, data []byte) {
	if seq > s.newest {
		return
	}
	for i := range s.chains {
		if r := s.chains[i].find(seq); r != nil {
			r.end = string(data)
		}
	}
}

// trim drops chains until the shelf fits. The last two of different kinds stay while they are anywhere near it.
func (s *shelf) trim(share int) {
	repeats, limit := min(1+share/(32<<10), 32), shelfSize(share)
	for len(s.chains) > 0 {
		size := s.size()
		oldest, count := s.commonest(sameThing)
		fits := size <= limit && len(s.chains) <= maxChains || count == 1 && len(s.chains) <= 2 && size <= 4*limit
		if fits && count <= repeats {
			return
		}
		if count == 1 {
			oldest, _ = s.commonest(sameSource)
		}
		s.chains = slices.Delete(s.chains, oldest, oldest+1)
	}
}

// commonest returns the oldest chain of the kind that the shelf has most of, and how many those are.
func (s *shelf) commonest(by int) (oldest, most int) {
	for i := range s.chains {
		count := 0
		for k := i; k < len(s.chains); k++ {
			if s.chains[k].kinds[by] == s.chains[i].kinds[by] {
				count++
			}
		}
		if count > most {
			oldest, most = i, count
		}
	}
	return oldest, most
}

func (s *shelf) records(yield func(*record) bool) {
	for _, c := range s.chains {
		for i := range c.records {
			if !yield(&c.records[i]) {
				return
			}
		}
	}
}
