package qactions

import (
	"io"
	"time"

	"github.com/pollux-engine/pollux/qactions/internal/process"
)

// Confined is a copy of this program that is contained like a worker: it has a memory limit, and none of the
// environment's secrets. Run an InProcess pool there if its scripts are not trusted.
type Confined = process.Child

// StartConfined launches a copy that calls ServeIfConfined with the same role. The caller kills it and waits for it.
func StartConfined(role string, memory int64) (*Confined, error) {
	return process.Start(role, DefaultSettings().RequestResult, memory)
}

// ServeIfConfined returns at once unless StartConfined launched this process for that role. Then it serves its
// parent and exits. serve gets a script's time limit, and must return when its input ends.
func ServeIfConfined(role string, serve func(in io.Reader, out io.Writer, scriptTime time.Duration) error) {
	process.ServeIfWorker(role, func(in io.Reader, out io.Writer, scriptTime time.Duration, _ process.Memory) error {
		return serve(in, out, scriptTime)
	})
}
