package http

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
)

// testMasker masks as the stream does.
type testMasker struct{ *mask.Masker }

func (m testMasker) Mask(text string, names ...string) string {
	return m.ExceptMeasures(text, mask.Names{Exact: names})
}

func (m testMasker) MaskKnown(text string) string { return m.Copies(text) }

func maskerOf(known ...string) driver.Masker {
	var secrets mask.Secrets
	secrets.Learn(known...)
	return testMasker{secrets.Masker()}
}

func viewOf(exchanges ...*Exchange) driver.View {
	op := &protocols.Operation{}
	for _, x := range exchanges {
		op.Exchanges = append(op.Exchanges, &protocols.Exchange{Spec: x})
	}
	return Viewer{}.View(&protocols.Protocol{}, op)
}

func sentMessage(head, body string) driver.Message {
	return driver.Message{Traffic: driver.Traffic{Peer: "http://h:80", Head: head, Body: body}, BodySize: len(body)}
}

func receivedMessage(head, body string) driver.Message {
	m := sentMessage(head, body)
	m.Received = true
	return m
}

func TestAMessageIsSplitIntoItsParts(t *testing.T) {
	v := viewOf()
	assert.Equal(t, driver.Description{Method: "POST", URL: "http://h:80/a?b=1", Body: "x"},
		v.Describe(sentMessage("POST /a?b=1 HTTP/1.1\r\n\r\n", "x"), maskerOf()))
	assert.Equal(t, "http://other/a", v.Describe(sentMessage("GET http://other/a HTTP/1.1\r\n\r\n", ""), maskerOf()).URL, "through a proxy")
	assert.Equal(t, driver.Description{StatusLine: "HTTP/1.1 200 OK", Body: "ok", Headers: []driver.Header{
		{Name: "z-b", Value: "1"}, {Name: "A", Value: "x y"}, {Name: "z-b", Value: "2"}, {Name: "odd"},
	}}, v.Describe(receivedMessage("HTTP/1.1 200 OK\nz-b: 1\nA: x\n y\nz-b: 2\nodd\n\n", "ok"), maskerOf()))
}

func TestValuesUnderSecretNamesAreHiddenAndFound(t *testing.T) {
	v := viewOf()
	assert.Equal(t, driver.Description{Method: "POST", URL: "http://h:80/?token=***", Body: "password=***", Headers: []driver.Header{{Name: "Authorization", Value: "***"}}},
		v.Describe(sentMessage("POST /?token=leak HTTP/1.1\r\nAuthorization: leak\r\n leak\r\n", "password=leak"), maskerOf()))

	reply := receivedMessage("HTTP/1.1 302 leak-pinned\r\nLocation: http://u:leak@h/?apikey=leak\r\nSet-Cookie: a=leak-cookie; Path=/\r\n", `{"token":"leak-reply-1"}`)
	assert.Equal(t, driver.Description{StatusLine: "HTTP/1.1 302 ***", Body: `{"token":"***"}`, Headers: []driver.Header{
		{Name: "Location", Value: "http://***@h/?apikey=***"}, {Name: "Set-Cookie", Value: "***"},
	}}, v.Describe(reply, maskerOf("leak-pinned")))
	assert.Subset(t, v.Secrets(reply), []string{"leak-cookie", "leak-reply-1"})
}

func TestShortSecretParametersAreHiddenByTheirPosition(t *testing.T) {
	secret := &protocols.Param{Secret: true}
	v := viewOf(&Exchange{
		Request: Request{
			URL:     protocols.Template{{Text: "/unlock/"}, {Param: secret}, {Text: "?code="}, {Param: secret}},
			Headers: []Field{{Key: "X-Sid", Value: protocols.Template{{Param: secret}}}},
			Data:    protocols.Template{{Text: `{"n": 1, "door": "`}, {Param: secret}, {Text: `"}`}},
		},
		Response: Response{Headers: []ResponseHeader{{Key: "X-Next", Param: secret}}},
	})
	assert.Equal(t, driver.Description{
		Method: "PUT", URL: "http://h:80/unlock/***?code=***", Headers: []driver.Header{{Name: "x-sid", Value: "***"}}, Body: `{"n": 1, "door": "***"}`,
	}, v.Describe(sentMessage("PUT /unlock/12?code=12 HTTP/1.1\r\nx-sid: 12\r\n", `{"n": 1, "door": "12"}`), maskerOf()))
	assert.Equal(t, []string{"abcd-1234"}, v.Secrets(receivedMessage("HTTP/1.1 200 OK\r\nX-Next: abcd-1234\r\n", "")))
}

func TestABodyThatIsASecretParameterIsHidden(t *testing.T) {
	login := &Exchange{Response: Response{Content: &protocols.Param{Secret: true}}}
	body := func(v driver.View, m driver.Message) string { return v.Describe(m, maskerOf("a known token")).Body }
	alone, amongOthers := viewOf(login), viewOf(login, &Exchange{})
	assert.Equal(t, `{"sid":"***"}`, body(alone, receivedMessage("", `{"sid":"abc"}`)))
	assert.Equal(t, "hello", body(alone, sentMessage("", "hello")))
	assert.Equal(t, "***", body(amongOthers, receivedMessage("", "short")))
	assert.Equal(t, "***", body(amongOthers, receivedMessage("", "a known token")))
	assert.Equal(t, "another reply", body(amongOthers, receivedMessage("", "another reply")))
}
