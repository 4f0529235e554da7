package harexport

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/http/har"
	"github.com/pollux-engine/pollux/engine/stream"
)

func TestEventsComeBackAsExchanges(t *testing.T) {
	request := func(seq stream.Seq) stream.Event {
		return stream.Event{Seq: seq, Type: stream.Request, Method: "POST", URL: "http://a:80/x?q=1", Body: "b", BodySize: 1}
	}
	var file strings.Builder
	require.NoError(t, har.Write(&file, FromEvents([]stream.Event{
		request(1), {Seq: 2, Parent: 1, Type: stream.Log, Message: "timeout: no reply; trying again"},
		request(3), {Seq: 4, Parent: 3, Type: stream.Error, Cause: "closed"},
		request(5), {Seq: 6, Parent: 5, Type: stream.Response, Status: 201, StatusLine: "HTTP/1.0 201 Made it", Body: "sta", BodySize: 9, BodyCut: true},
		request(7),
	})))
	got, err := har.Read("x.har", strings.NewReader(file.String()))
	require.NoError(t, err)
	require.Len(t, got, 3)
	assert.Equal(t, []string{"timeout", "closed", ""}, []string{got[0].Cause, got[1].Cause, got[2].Cause})
	assert.Equal(t, har.Exchange{
		Method: "POST", Origin: "http://a:80", Target: "/x?q=1", RequestHeaders: []har.Pair{}, RequestBody: "b",
		Status: 201, Reason: "Made it", Body: []byte("sta"), Incomplete: true,
	}, got[2])
}

func TestAnEntryRepeatsTheHeadersThatHARHasFieldsFor(t *testing.T) {
	entries := FromEvents([]stream.Event{
		{Seq: 1, Type: stream.Request, URL: "https://a/", Body: "a=1", BodySize: 3, Headers: stream.Headers{{Name: "Content-Type", Value: "text/plain"}}},
		{Seq: 2, Parent: 1, Type: stream.Response, Headers: stream.Headers{{Name: "content-type", Value: "text/xml"}, {Name: "Location", Value: "/next"}}},
	})
	require.Len(t, entries, 1)
	assert.Equal(t, "text/plain", entries[0].Request.PostData.MimeType)
	assert.Equal(t, "text/xml", entries[0].Response.Content.MimeType)
	assert.Equal(t, "/next", entries[0].Response.RedirectURL)
}

func TestOtherTrafficIsLeftOut(t *testing.T) {
	entries := FromEvents([]stream.Event{
		{Seq: 1, Type: stream.Request, Method: "Get", URL: "snmp://a:161"},
		{Seq: 2, Parent: 1, Type: stream.Response, StatusLine: "Response"},
		{Seq: 3, Type: stream.Request, Method: "GET", URL: "http://a:80/"},
		{Seq: 4, Type: stream.Response, StatusLine: "Trap"},
		{Seq: 5, Parent: 3, Type: stream.Response, Status: 200},
	})
	require.Len(t, entries, 1)
	assert.Equal(t, 200, entries[0].Response.Status)
}
