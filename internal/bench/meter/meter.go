// Package meter runs a process on one core, and reads what it and its descendants use. It works on Linux only.
package meter

import (
	"os/exec"
	"time"
)

// Role is the part that a process plays. Each has a core of its own, where there are two.
type Role uint8

// The roles.
const (
	Devices Role = iota
	Poller
)

// Usage is the sum over a process and its descendants.
type Usage struct {
	CPU         time.Duration // user and system, since the start
	Memory      uint64        // proportional set size, in bytes
	Descriptors int
}

// Process is a running command.
type Process struct {
	cmd *exec.Cmd
	// Ended is closed when the process has exited.
	Ended chan struct{}
}

// Start launches cmd on its role's core.
func Start(cmd *exec.Cmd, role Role) (*Process, error) {
	if err := startPinned(cmd, role); err != nil {
		return nil, err
	}
	p := &Process{cmd, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Kill is the usual end
		close(p.Ended)
	}()
	return p, nil
}

// Kill ends the process, and waits for that.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only when it has already ended
	<-p.Ended
}
