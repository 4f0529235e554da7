package trap

import "sync"

// maxUncommitted is how many answers may wait for a slow disk. The senders of further informs have to repeat them.
const maxUncommitted = 10_000

// committer holds back the answers to informs until Options.Commit has run. One call serves all that wait.
type committer struct {
	commit func() error

	mu      sync.Mutex
	waiting []func(ok bool)
	running bool
	closed  bool
	done    sync.WaitGroup
}

// after calls then once a commit that begins after now has ended. It does not wait.
func (c *committer) after(then func(ok bool)) {
	if c.commit == nil {
		then(true)
	} else if !c.add(then) {
		then(false)
	}
}

func (c *committer) add(then func(ok bool)) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || len(c.waiting) >= maxUncommitted {
		return false
	}
	c.waiting = append(c.waiting, then)
	if !c.running {
		c.running = true
		c.done.Go(c.run)
	}
	return true
}

func (c *committer) run() {
	for batch := c.take(); len(batch) > 0; batch = c.take() {
		err := c.commit()
		for _, then := range batch {
			then(err == nil)
		}
	}
}

func (c *committer) take() []func(ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	batch := c.waiting
	c.waiting, c.running = nil, len(batch) > 0
	return batch
}

func (c *committer) close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.done.Wait()
}
