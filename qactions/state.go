package qactions

import (
	"fmt"
	"strings"
	"sync"

	"github.com/pollux-engine/pollux/qactions/internal/ordered"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

// maxState bounds an element's state, which lives outside the workers' memory limit.
const maxState = 16 << 20

// State is an element's protocol.state. The zero value is empty, and it is safe for concurrent runs.
type State struct {
	mu    sync.Mutex
	texts ordered.Map // the JSON text of each key
	size  int
}

// set stores the JSON text of one key, or deletes the key when text is "".
func (s *State) set(key, text string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := s.size
	if old, ok := s.texts.Get(key); ok {
		size -= len(key) + len(old)
	}
	if text == "" {
		s.texts.Delete(key)
		s.size = size
		return nil
	}
	size += len(key) + len(text)
	if size > maxState {
		return fmt.Errorf("protocol.state would grow beyond %d MiB", maxState>>20)
	}
	s.texts.Set(strings.Clone(key), strings.Clone(text))
	s.size = size
	return nil
}

func (s *State) encode(to *wire.Buffer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, text := range s.texts.All {
		to.Text(key)
		to.Text(text)
	}
}
