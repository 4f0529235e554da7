//go:build !linux

package meter

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("measuring needs Linux")

func startPinned(*exec.Cmd, Role) error { return errNotLinux }

// Usage reads what the process and its descendants use.
func (p *Process) Usage() (Usage, error) { return Usage{}, errNotLinux }

// Hardware names the processor.
func Hardware() (string, error) { return "", errNotLinux }
