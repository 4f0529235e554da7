package scaffold

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/internal/authoring/protocoltest"
	"github.com/pollux-engine/pollux/internal/authoring/simulation"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/qactions"
)

func TestMain(m *testing.M) {
	qactions.ServeIfWorker()
	simulation.ServeIfChild()
	os.Exit(m.Run())
}

// requireWorking requires that the protocols in the folders have no findings, and that their tests pass.
func requireWorking(t *testing.T, folders ...string) {
	for _, folder := range folders {
		_, findings := engine.Load(filepath.Join(folder, "protocol.xml"))
		require.Empty(t, findings)
	}
	var report strings.Builder
	status := protocoltest.Run(t.Context(), protocoltest.Options{Targets: folders}, &report, &report)
	require.Zero(t, status, report.String())
}

// contents returns the files of a folder by name.
func contents(t *testing.T, folder string) map[string]string {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range slices.DeleteFunc(entries, os.DirEntry.IsDir) {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func save(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestEverySampleAndTheStarterWork(t *testing.T) {
	replies, err := filepath.Glob("survey/testdata/*/reply.*")
	require.NoError(t, err)
	require.NotEmpty(t, replies)
	var folders []string
	for _, reply := range append(replies, "") {
		folders = append(folders, filepath.Join(t.TempDir(), "R&D "+filepath.Base(filepath.Dir(reply))))
		require.NoError(t, Run(t.Context(), Options{Folder: folders[len(folders)-1], From: reply}, io.Discard))
	}
	requireWorking(t, folders...)
}

func TestFromAURLNoSecretIsWritten(t *testing.T) {
	device := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hidden-login" || r.URL.Query().Get("api_key") != "hidden/query" {
			w.Header().Set("WWW-Authenticate", `Basic realm="device"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `{"celsius": 41.5, "echo": "hidden-login", "link": "/next?k=hidden%2Fquery", "Password (admin)": "hidden",
			"users": [{"name": "ann", "token": "hidden-token"}], "lastUsed": "hidden-token"}`)
	}))
	defer device.Close()
	o := Options{Folder: filepath.Join(t.TempDir(), "meter"), From: device.URL + "/status?all=1&api_key=hidden%2Fquery#top"}
	assert.ErrorContains(t, Run(t.Context(), o, io.Discard), "401 Unauthorized; give --username")
	o.Device.Password = "left over from another device"
	assert.ErrorContains(t, Run(t.Context(), o, io.Discard), "401 Unauthorized; give --username")
	assert.NoDirExists(t, o.Folder)

	var out strings.Builder
	o.Device = config.Element{Name: "meter", Protocol: o.Folder, Address: device.URL, Username: "admin", Password: "hidden-login"}
	require.NoError(t, Run(t.Context(), o, &out))
	assert.Contains(t, out.String(), device.URL+" --param urlSecret=SECRET")
	files := contents(t, o.Folder)
	for _, name := range []string{"protocol.xml", "protocol.test.yaml", "reply.json"} {
		assert.NotContains(t, files[name]+out.String(), "hidden", name)
	}
	requireWorking(t, o.Folder)

	out.Reset()
	require.Zero(t, poll.Run(t.Context(), poll.Options{Element: o.Device, Params: []string{"urlSecret=hidden/query"}}, &out, &out), out.String())
	assert.Contains(t, out.String(), "41.5")
	assert.NotContains(t, out.String(), "hidden")
}

func TestAFileAsWindowsSavesItGivesTheSameProtocol(t *testing.T) {
	var results []map[string]string
	for _, reply := range []string{
		"<?xml version='1.0' encoding='UTF-8'?>\n<a><site>Liège</site></a>\n",
		"\ufeff<?xml version='1.0' encoding='utf-8'?>\r\n<a><site>Liège</site></a>\r\n",
		"<?xml version='1.0' encoding='ISO-8859-1'?>\n<a><site>Li\xe8ge</site></a>\n",
	} {
		o := Options{Folder: filepath.Join(t.TempDir(), "site"), From: save(t, "saved.txt", reply)}
		require.NoError(t, Run(t.Context(), o, io.Discard))
		results = append(results, contents(t, o.Folder))
		assert.Equal(t, results[0], results[len(results)-1])
	}
}

func TestNoFileIsReplaced(t *testing.T) {
	folder := filepath.Dir(save(t, "reply.json", "mine"))
	assert.ErrorContains(t, Run(t.Context(), Options{Folder: folder}, io.Discard), "reply.json exists already")
	assert.Equal(t, map[string]string{"reply.json": "mine"}, contents(t, folder))

	folder = filepath.Dir(save(t, "jsconfig.json", "mine"))
	require.NoError(t, Run(t.Context(), Options{Folder: folder}, io.Discard))
	files := contents(t, folder)
	assert.Equal(t, "mine", files["jsconfig.json"])
	assert.Equal(t, string(qactions.Typings()), files["pollux.d.ts"])
}

func TestADataMinerProtocolLoadsAndItsScriptsThrowUntilPorted(t *testing.T) {
	var out strings.Builder
	o := Options{Folder: t.TempDir(), From: "testdata/connector"}
	require.NoError(t, Run(t.Context(), o, &out))
	assert.Contains(t, out.String(), "QAction_2.js  Parse status")
	assert.Regexp(t, `protocol.xml:10:\d+: warning: .*level`, out.String())
	assert.Equal(t, contents(t, "testdata/connector")["protocol.xml"], contents(t, o.Folder)["protocol.xml"])
	assert.Contains(t, contents(t, o.Folder)["pollux.xsd"], `targetNamespace="http://www.skyline.be/protocol"`)
	assert.Contains(t, contents(t, filepath.Join(o.Folder, ".vscode"))["settings.json"], "pollux.xsd")

	device := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "12") }))
	defer device.Close()
	run := func() string {
		var out strings.Builder
		element := config.Element{Name: "amplifier", Protocol: o.Folder, Address: device.URL}
		poll.Run(t.Context(), poll.Options{Element: element, Sets: []string{"unmute=1"}, JSON: true}, &out, io.Discard)
		return out.String()
	}
	assert.Regexp(t, `(?s)QAction 2 is not ported yet.*QAction 3 \(Unmute\) is not ported yet`, run())

	ported := `protocol.setParameter("gain", protocol.getParameter(1));`
	require.NoError(t, os.WriteFile(filepath.Join(o.Folder, "QAction_2.js"), []byte(ported), 0o600))
	require.NoError(t, Run(t.Context(), o, io.Discard))
	assert.Contains(t, run(), `"gain": "12"`)
}

func TestAMalformedProtocolNamesItsLine(t *testing.T) {
	o := Options{Folder: filepath.Join(t.TempDir(), "new"), From: save(t, "protocol.xml", "<Protocol>\n<Name></Protocol>")}
	assert.ErrorContains(t, Run(t.Context(), o, io.Discard), "protocol.xml:2:7: malformed XML")
	assert.NoDirExists(t, o.Folder)
}

func TestARecordingIsNotTakenForAReply(t *testing.T) {
	o := Options{Folder: t.TempDir(), From: save(t, "saved", `{"log": {"entries": [{"request": {"url": "http://device.test/"}}]}}`)}
	assert.ErrorContains(t, Run(t.Context(), o, io.Discard), "pollux simulate")
}
