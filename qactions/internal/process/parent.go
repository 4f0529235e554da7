// Package process runs a worker as a child process: a copy of this program, with a memory limit.
package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// marker is the environment variable that makes a process a worker. It holds the time and memory limits.
const marker = "POLLUX_SCRIPT_WORKER"

// TooDeep is how Wait describes a stack overflow.
const TooDeep = "recursed too deeply inside a built-in function"

// maxStderr is how much of a worker's standard error is kept to tell why it died.
const maxStderr = 4 << 10

// Child is a worker process. Reading and writing it reach its standard output and input.
type Child struct {
	io.Reader
	io.Writer
	cmd    *exec.Cmd
	pipes  []*os.File
	memory int64
	stderr prefixBuffer
}

// Start launches a worker for a role.
func Start(role string, timeLimit time.Duration, memory int64) (*Child, error) {
	if IsWorker() {
		return nil, errors.New("this process is itself a worker: call qactions.ServeIfWorker first in main")
	}
	path, err := executable()
	if err != nil {
		return nil, err
	}
	c := &Child{memory: memory}
	c.cmd = &exec.Cmd{
		Path: path, Args: []string{os.Args[0], "--" + role}, Env: environment(timeLimit, memory),
		Stderr: &c.stderr, SysProcAttr: ownGroup(),
	}
	return c, c.start()
}

// start connects the pipes and launches the process.
func (c *Child) start() error {
	stdin, toChild, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	fromChild, stdout, err := os.Pipe()
	if err != nil {
		return errors.Join(err, toChild.Close())
	}
	defer stdout.Close()
	c.cmd.Stdin, c.cmd.Stdout = stdin, stdout
	c.Reader, c.Writer, c.pipes = fromChild, toChild, []*os.File{fromChild, toChild}
	if err = c.cmd.Start(); err != nil {
		c.closePipes()
	}
	return err
}

func (c *Child) closePipes() {
	for _, pipe := range c.pipes {
		_ = pipe.Close() // nothing is buffered
	}
}

// environment passes on only what dates need, since the rest may hold secrets.
// One thread runs scripts, so more would only spin.
func environment(timeLimit time.Duration, memory int64) []string {
	env := []string{fmt.Sprintf("%s=%d %d", marker, timeLimit, memory), "GOMAXPROCS=1", "GOTRACEBACK=none"}
	for _, name := range []string{"TZ", "ZONEINFO"} {
		if text, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+text)
		}
	}
	return env
}

// Kill ends the process.
func (c *Child) Kill() {
	_ = c.cmd.Process.Kill() // fails only when it has already ended
}

// Wait waits for the process to end, and describes why it did.
func (c *Child) Wait() string {
	_ = c.cmd.Wait() // ProcessState says the same
	c.closePipes()
	return explain(string(c.stderr), c.cmd.ProcessState.String(), c.memory)
}

// explain turns the Go runtime's crash report into a few words. It quotes none of it, as it may hold a device's data.
func explain(report, status string, memory int64) string {
	// The collector does not check some of its own allocations, and meets a refusal with a segmentation fault.
	for _, sign := range []string{outOfMemory, "SIGSEGV: segmentation violation", "cannot allocate memory", "failed to create new OS thread", "pthread_create failed"} {
		if strings.Contains(report, sign) {
			return fmt.Sprintf("ran out of memory (%s)", humanize.IBytes(uint64(memory)))
		}
	}
	if strings.Contains(report, "stack overflow") {
		return TooDeep
	}
	return fmt.Sprintf("crashed its interpreter (%s)", status)
}

// prefixBuffer keeps the start of what is written to it.
type prefixBuffer []byte

func (h *prefixBuffer) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxStderr-len(*h))]...)
	return len(p), nil
}
