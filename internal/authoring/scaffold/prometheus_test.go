package scaffold

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startPrometheus returns the loopback address of one that is ready, and scrapes nothing.
func startPrometheus(t *testing.T) string {
	program, err := exec.LookPath("prometheus")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("prometheus is not installed: apt-get install prometheus")
	}
	require.NoError(t, err, "apt-get install prometheus")
	server := exec.CommandContext(t.Context(), program, "--config.file", save(t, "prometheus.yml", "scrape_configs: []\n"),
		"--storage.tsdb.path", t.TempDir(), "--web.listen-address", "127.0.0.1:0")
	log, err := server.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it by then
	listening, said := regexp.MustCompile(`Listening on.*address=(\S+)`), ""
	for lines := bufio.NewScanner(log); lines.Scan(); {
		said += lines.Text() + "\n"
		if found := listening.FindStringSubmatch(said); found != nil && strings.Contains(said, "Server is ready") {
			return "http://" + found[1]
		}
	}
	require.FailNow(t, "Prometheus did not start", said)
	return ""
}

func TestARealPrometheus(t *testing.T) {
	t.Parallel()
	started, address := time.Now(), startPrometheus(t)
	metrics := Options{Folder: t.TempDir(), From: address + "/metrics"}
	query := Options{Folder: t.TempDir(), From: address + "/api/v1/query", Body: "query=vector(20.5)&time=5"}
	require.NoError(t, Run(t.Context(), metrics, io.Discard))
	require.NoError(t, Run(t.Context(), query, io.Discard))
	requireWorking(t, metrics.Folder, query.Folder)
	assert.Equal(t, `[5,"20.5"]`, polled(t, query.Folder, address).Get("tables.dataResult.0.dataResultValue").String())

	for scrapes := range 2 {
		result := polled(t, metrics.Folder, address)
		assert.Equal(t, "1", result.Get("parameters.prometheusConfigLastReloadSuccessful").Raw)
		assert.Equal(t, "0", result.Get("parameters.prometheusTsdbHeadSeries").Raw)
		assert.InDelta(t, started.Unix(), result.Get("parameters.processStartTimeSeconds").Float(), 600)
		served := result.Get(`tables.promhttpMetricHandlerRequestsTotal.#(promhttpMetricHandlerRequestsTotalCode=="200")`)
		assert.EqualValues(t, 1+scrapes, served.Get("promhttpMetricHandlerRequestsTotalValue").Int(), served.Raw)
	}
}
