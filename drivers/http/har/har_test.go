package har

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestWhatBrowsersSave(t *testing.T) {
	data, err := os.ReadFile("testdata/browsers.har")
	require.NoError(t, err)
	exchanges, err := Read("browsers.har", bytes.NewReader(data))
	require.NoError(t, err)
	for i := range exchanges {
		exchanges[i].Started, exchanges[i].RequestHeaders = time.Time{}, nil
	}
	assert.Equal(t, []Exchange{
		{Method: "POST", Origin: "https://encoder.test", Target: "/login", RequestBody: "user=a+b",
			Status: 200, Headers: []Pair{{"Content-Type", "image/x"}}, Body: []byte{0, 0xff, 1}},
		{Method: "GET", Origin: "https://encoder.test", Target: "/api/status?_=17", Status: 200, Body: []byte("<a>Zürich</a>"),
			Headers: []Pair{{"content-type", "text/xml; charset=utf-8"}, {"set-cookie", "a=1"}, {"set-cookie", "b=2"}}},
		{Method: "GET", Origin: "https://cdn.test", Target: "/cached", Status: 200, Body: []byte("{}")},
		{Method: "GET", Origin: "https://cdn.test", Target: "/unsaved", Status: 200, Body: []byte{}, Incomplete: true},
	}, exchanges)
}

func TestAFileAsWindowsSavesIt(t *testing.T) {
	clean, err := os.ReadFile("testdata/browsers.har")
	require.NoError(t, err)
	want, _ := Read("browsers.har", bytes.NewReader(clean))
	for _, e := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), charmap.Windows1252} {
		saved, err := e.NewEncoder().String(strings.ReplaceAll(string(clean), "\n", "\r\n"))
		require.NoError(t, err)
		got, err := Read("saved.har", strings.NewReader(saved))
		require.NoError(t, err, e)
		assert.Equal(t, want, got, e)
	}
}

func TestABodyAtFirefoxsLimitIsIncomplete(t *testing.T) {
	for creator, want := range map[string]bool{"Firefox": true, "Pollux": false} {
		got, err := Read("x.har", strings.NewReader(`{"log": {"creator": {"name": "`+creator+`"}, "entries": [{"request": {"method": "GET", "url": "http://a/"},
			"response": {"status": 200, "content": {"text": "`+strings.Repeat("x", 1<<20)+`"}}}]}}`))
		require.NoError(t, err)
		assert.Equal(t, want, got[0].Incomplete, creator)
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	const start, request = "{\"log\": {\"entries\": [\n", `{"request": {"method": "GET", "url": "http://a/"},` + "\n"
	for text, says := range map[string]string{
		"":            "x.har:1: this is not a HAR file",
		"[]":          "x.har:1: in a HAR file, this cannot be a JSON array",
		start + "]}}": "x.har:1: the recording holds no completed",
		start + "{,":  "x.har:2: this is not a HAR file",
		start + request + `"response": {"status": "200"}}]}}`:                                               "x.har:3: entry 1: in a HAR file, response.status cannot be",
		start + request + `"response": {"status": 200, "content": {"encoding": "base64", "text": "!"}}}]}}`: "x.har:2: entry 1: the response's content is not base64",
		start + `{"response": {"status": 200}}]}}`:                                                          "x.har:2: entry 1: the request needs a method",
	} {
		_, err := Read("x.har", strings.NewReader(text))
		assert.ErrorContains(t, err, says)
	}
}
