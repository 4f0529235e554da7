//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const processToken = "a-token-that-is-long-enough-0123456789"

// process is `pollux run` in a process of its own.
type process struct {
	*exec.Cmd
	t   *testing.T
	log *bufio.Scanner
	url string
}

func configure(t *testing.T, dir, elements string) string {
	protocol, err := filepath.Abs("testdata/ledger.xml")
	require.NoError(t, err)
	file := filepath.Join(dir, "pollux.yaml")
	text := fmt.Appendf(nil, "listen: 127.0.0.1:0\ndefaults: {protocol: %q}\nelements: [%s]", protocol, elements)
	require.NoError(t, os.WriteFile(file, text, 0o600))
	return file
}

func launch(t *testing.T, file string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), os.Args[0], "run", file), t: t}
	p.Env = append(os.Environ(), asProgram+"=1", "POLLUX_TOKEN="+processToken, "GORACE=atexit_sleep_ms=0")
	log, err := p.StderrPipe()
	require.NoError(t, err)
	p.log = bufio.NewScanner(log)
	require.NoError(t, p.Start())
	return p
}

func start(t *testing.T, file string) *process {
	p := launch(t, file)
	p.url = p.await(`url=(\S+)`)[1]
	return p
}

// await reads the log up to a line that matches, and returns the match.
func (p *process) await(pattern string) []string {
	var seen []string
	for p.log.Scan() {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(p.log.Text()); match != nil {
			return match
		}
		seen = append(seen, p.log.Text())
	}
	require.FailNow(p.t, "the log ended without "+pattern, strings.Join(seen, "\n"))
	return nil
}

// call returns nil when the process does not answer.
func (p *process) call(method, path, body string) []byte {
	request, err := http.NewRequest(method, p.url+"/api/v1/elements/"+path, strings.NewReader(body))
	require.NoError(p.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + processToken}, "Content-Type": {"application/json"}}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	defer reply.Body.Close()
	data, _ := io.ReadAll(reply.Body) // the status is the acknowledgement, even when the rest is cut off
	assert.Equal(p.t, http.StatusOK, reply.StatusCode, string(data))
	return data
}

// entries returns how many sets an element has kept. Set n leaves n in a parameter and adds a row n.
func (p *process) entries(element string) int {
	var last struct{ Value int }
	var rows struct{ Items []struct{ Entry string } }
	require.NoError(p.t, json.Unmarshal(p.call("GET", element+"/parameters/last", ""), &last))
	require.NoError(p.t, json.Unmarshal(p.call("GET", element+"/tables/entries/rows?limit=10000", ""), &rows))
	require.Len(p.t, rows.Items, last.Value, "a set is kept whole or not at all")
	for i, row := range rows.Items {
		require.Equal(p.t, strconv.Itoa(i+1), row.Entry)
	}
	return last.Value
}

func TestEveryAcknowledgedSetSurvivesAKill(t *testing.T) {
	const folders, kills = 4, 25
	for seed := range uint64(folders) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, file := rand.New(rand.NewPCG(seed, 0)), configure(t, t.TempDir(), "{name: a}, {name: b}")
			acknowledged := map[string]*int{"a": new(0), "b": new(0)}
			for round := 0; round <= kills; round++ {
				p := start(t, file)
				for element, count := range acknowledged {
					kept := p.entries(element)
					require.Contains(t, []int{*count, *count + 1}, kept, "all that was acknowledged, and at most the set in flight")
					*count = kept
				}
				p.writeUntilKilled(acknowledged, time.Duration(random.Int64N(int64(15*time.Millisecond))))
			}
		})
	}
}

// writeUntilKilled kills the process some time after its first acknowledgement.
func (p *process) writeUntilKilled(acknowledged map[string]*int, after time.Duration) {
	kill := sync.OnceFunc(func() { time.AfterFunc(after, func() { assert.NoError(p.t, p.Process.Kill()) }) })
	var writers sync.WaitGroup
	for element, count := range acknowledged {
		writers.Go(func() {
			for p.call("PUT", element+"/parameters/last", fmt.Sprintf(`{"value": %d}`, *count+1)) != nil {
				*count++
				kill()
			}
		})
	}
	writers.Wait()
	assert.ErrorContains(p.t, p.Wait(), "killed")
}

func TestSignals(t *testing.T) {
	dir := t.TempDir()
	file := configure(t, dir, "{name: a}")
	p := start(t, file)

	second := launch(t, file)
	second.await("another Pollux is using it")
	assert.ErrorContains(t, second.Wait(), "exit status 1")

	for _, step := range [][2]string{{"{nam: b}", `pollux.yaml:3:\d+: error: unknown key`}, {"{name: b}", "added=1 restarted=0 removed=1"}} {
		configure(t, dir, step[0])
		require.NoError(t, p.Process.Signal(syscall.SIGHUP))
		p.await(step[1])
	}
	require.NoError(t, p.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, p.Wait())
}
