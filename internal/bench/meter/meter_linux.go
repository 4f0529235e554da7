package meter

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// clockTick is the unit of the times in /proc.
const clockTick = 10 * time.Millisecond

// startPinned lets the process inherit the affinity of the thread that forks it. Devices get the first core, pollers the last.
func startPinned(cmd *exec.Cmd, role Role) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	var cores []int
	for core := 0; len(cores) < allowed.Count(); core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	if role == Poller {
		cores = cores[len(cores)-1:]
	}
	one.Set(cores[0])
	if err := unix.SchedSetaffinity(0, &one); err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return errors.Join(cmd.Start(), unix.SchedSetaffinity(0, &allowed))
}

// Usage reads what the process and its descendants use.
func (p *Process) Usage() (Usage, error) {
	all, err := procfs.AllProcs()
	if err != nil {
		return Usage{}, err
	}
	children := map[int][]int{}
	for _, other := range all {
		if stat, err := other.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], other.PID)
		}
	}
	var sum Usage
	root := p.cmd.Process.Pid
	if err := sum.add(root); err != nil {
		return Usage{}, fmt.Errorf("reading the usage of %s: %w", p.cmd.Path, err)
	}
	for family := children[root]; len(family) > 0; family = append(family[1:], children[family[0]]...) {
		_ = sum.add(family[0]) // it has just ended, and its time will count for its parent
	}
	return sum, nil
}

func (u *Usage) add(pid int) error {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return err
	}
	// This is clock_getcpuclockid(3), which counts nanoseconds where /proc has only ticks.
	var own unix.Timespec
	clockErr := unix.ClockGettime(int32(^pid<<3|2), &own)
	stat, statErr := process.Stat()
	memory, memoryErr := process.ProcSMapsRollup()
	descriptors, descriptorsErr := process.FileDescriptorsLen()
	u.CPU += time.Duration(own.Nano()) + time.Duration(stat.CUTime+stat.CSTime)*clockTick
	u.Memory += memory.Pss
	u.Descriptors += descriptors
	return errors.Join(clockErr, statErr, memoryErr, descriptorsErr)
}

// Hardware names the processor.
func Hardware() (string, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return "", err
	}
	cores, err := proc.CPUInfo()
	if err != nil || len(cores) == 0 {
		return "", err
	}
	return fmt.Sprintf("%s, %d cores", cores[0].ModelName, len(cores)), nil
}
