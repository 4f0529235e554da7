package qactions_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/qactions"
)

// stat returns a process's state, parent and group, or nil when there is no such process.
func stat(pid int) []string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return nil
	}
	return strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))[:3]
}

func childrenOf(t *testing.T, parent int) (children []int) {
	folders, err := filepath.Glob("/proc/[0-9]*")
	require.NoError(t, err)
	for _, folder := range folders {
		pid, _ := strconv.Atoi(filepath.Base(folder))
		if fields := stat(pid); fields != nil && fields[1] == strconv.Itoa(parent) {
			children = append(children, pid)
		}
	}
	return children
}

func onlyChild(t *testing.T, parent int) int {
	children := childrenOf(t, parent)
	require.Len(t, children, 1)
	return children[0]
}

func TestAWorkerHasItsOwnProcessGroupAndIsReplaced(t *testing.T) {
	t.Setenv("DEVICE_PASSWORD", "secret")
	pool := newPool(t, qactions.Settings{MaxAvailable: 1})
	e := usual(t, `protocol.checkTrigger(7)`).on(pool)
	require.NoError(t, e.fire("a"))
	worker := onlyChild(t, os.Getpid())
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", worker))
	require.NoError(t, err)
	assert.NotContains(t, string(environment), "DEVICE_PASSWORD")
	assert.Equal(t, strconv.Itoa(worker), stat(worker)[2], "its process group")

	e.onTrigger = func() error { return syscall.Kill(worker, syscall.SIGTERM) }
	require.NoError(t, e.fire("a"))
	assert.Zero(t, pool.Status().Lost)

	e.onTrigger = nil
	require.NoError(t, syscall.Kill(worker, syscall.SIGKILL))
	require.NoError(t, e.fire("a"))
	assert.NotEqual(t, worker, onlyChild(t, os.Getpid()))
}

func TestAWorkerThatIsKilledWhileStartingIsReplaced(t *testing.T) {
	c := usual(t, "return")
	for range 5 {
		pool := newPool(t, qactions.Settings{MaxAvailable: 1})
		var workers []int
		for len(workers) == 0 {
			workers = childrenOf(t, os.Getpid())
		}
		require.NoError(t, syscall.Kill(workers[0], syscall.SIGKILL))
		require.NoError(t, c.on(pool).fire("a"))
		pool.Close()
	}
}

func TestABusyWorkerExitsWhenItsParentIsKilled(t *testing.T) {
	const role = "QACTIONS_TEST_PARENT"
	if os.Getenv(role) != "" {
		e := usual(t, "protocol.checkTrigger(7);"+stuck).on(newPool(t, qactions.Settings{RequestResult: time.Hour}))
		e.onTrigger = func() error {
			time.AfterFunc(20*time.Millisecond, func() { fmt.Println("running") })
			return nil
		}
		t.Fatal(e.fire("a"))
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), role+"=1")
	out, err := parent.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, parent.Start())
	t.Cleanup(func() { _ = parent.Process.Kill() })
	_, err = bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	worker := onlyChild(t, parent.Process.Pid)
	require.NoError(t, parent.Process.Kill())
	require.Error(t, parent.Wait())
	assert.Eventually(t, func() bool {
		fields := stat(worker)
		return fields == nil || fields[0] == "Z"
	}, time.Minute, 10*time.Millisecond)
}
