package har

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pollux-engine/pollux/internal/lib/charset"
	"github.com/pollux-engine/pollux/internal/lib/markup"
)

const largestFile = 1 << 30

// Exchange is an entry that has been normalized for replay, whichever program wrote it.
type Exchange struct {
	Started time.Time // zero if the file does not say

	Method, Origin, Target string // the origin is scheme://host[:port], and the target the path and query as sent
	RequestHeaders         []Pair
	RequestBody            string
	RequestCut             bool

	Cause      string // why there was no response
	Status     int
	Reason     string
	Headers    []Pair // without those about framing and compression
	Body       []byte
	Incomplete bool // the body was cut, or not saved
}

// Read reads a HAR file. It leaves out entries that are not HTTP, and those that a browser never completed.
// Its errors start with name and a line.
func Read(name string, in io.Reader) ([]Exchange, error) {
	data, err := markup.ReadAll(in, largestFile)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	text := charset.Decode(string(data), "")
	exchanges, offset, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, 1+strings.Count(text[:offset], "\n"), err)
	}
	return exchanges, nil
}

// parse returns an error with its offset in text.
func parse(text string) (exchanges []Exchange, offset int, err error) {
	var file struct {
		Log *struct {
			Creator Creator
			Entries []json.RawMessage
		}
	}
	if offset, err := unmarshal([]byte(text), &file); err != nil {
		return nil, offset, err
	} else if file.Log == nil {
		return nil, 0, errors.New(`this is not a HAR file: it has no "log"`)
	}
	for i, raw := range file.Log.Entries {
		var entry Entry
		offset, err = unmarshal(raw, &entry)
		if err == nil && entry.replayable() {
			var x Exchange
			x, err = entry.exchange()
			x.Incomplete = x.Incomplete || file.Log.Creator.Name == "Firefox" && cutByFirefox(x.Body)
			exchanges = append(exchanges, x)
		}
		if err != nil {
			return nil, strings.Index(text, string(raw)) + offset, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	if len(exchanges) == 0 {
		return nil, 0, errors.New("the recording holds no completed HTTP request")
	}
	slices.SortStableFunc(exchanges, func(a, b Exchange) int { return a.Started.Compare(b.Started) }) // the format allows any order
	return exchanges, 0, nil
}

func unmarshal[T any](data []byte, into *T) (offset int, err error) {
	err = json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return max(int(syntax.Offset)-1, 0), fmt.Errorf("this is not a HAR file, which is JSON: %w", err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return int(wrong.Offset), fmt.Errorf("in a HAR file, %s cannot be a JSON %s", cmp.Or(wrong.Field, "this"), wrong.Value)
	}
	return 0, err
}

func (e *Entry) replayable() bool {
	scheme, _, absolute := strings.Cut(strings.ToLower(e.Request.URL), ":")
	if absolute && scheme != "http" && scheme != "https" {
		return false
	}
	r := &e.Response
	return r.Cause != "" || r.Status >= http.StatusOK && (r.Status != http.StatusNotModified || r.Content.Text != "" || !e.fromCache())
}

// fromCache reports whether a 304 answers the browser's own cache, of which a poller knows nothing.
func (e *Entry) fromCache() bool {
	return strings.HasPrefix(Header(e.Request.Headers, "User-Agent"), "Mozilla/")
}

func (e *Entry) exchange() (x Exchange, err error) {
	request, response := &e.Request, &e.Response
	x = Exchange{
		Method: strings.ToUpper(request.Method), RequestHeaders: request.Headers,
		Cause: response.Cause, Status: response.Status, Reason: response.StatusText,
	}
	x.Started, _ = time.Parse(time.RFC3339, e.Started) // it only gives the order and the pace
	x.Origin, x.Target = SplitURL(request.URL)
	if x.Origin == "" || x.Method == "" {
		return x, errors.New("the request needs a method, and a URL that starts with http:// or https://")
	}
	if x.Status > 999 {
		return x, fmt.Errorf("%d is not an HTTP status", x.Status)
	}
	if body := request.PostData; body != nil {
		x.RequestBody, x.RequestCut = body.text(), body.Incomplete
	}
	if x.Body, err = response.Content.bytes(); err != nil {
		return x, err
	}
	if x.Status == http.StatusNotModified && len(x.Body) > 0 { // browsers save what their cache held
		x.Status, x.Reason = http.StatusOK, ""
	}
	unsaved := len(x.Body) == 0 && response.Content.Size > 0 && x.Method != http.MethodHead && x.Status/100 != 3
	x.Incomplete, x.Headers = response.Content.Incomplete || unsaved, response.replayedHeaders()
	return x, nil
}

func (p *PostData) text() string {
	if p.Text != "" {
		return p.Text
	}
	fields := make([]string, len(p.Params))
	for i, field := range p.Params {
		fields[i] = url.QueryEscape(field.Name) + "=" + url.QueryEscape(field.Value)
	}
	return strings.Join(fields, "&")
}

func (c *Content) bytes() ([]byte, error) {
	switch strings.ToLower(c.Encoding) {
	case "":
		return []byte(c.Text), nil
	case "base64":
		data, err := base64.StdEncoding.DecodeString(c.Text)
		if err != nil {
			return nil, fmt.Errorf("the response's content is not base64: %w", err)
		}
		return data, nil
	}
	return nil, fmt.Errorf("the response's content has the encoding %q; only base64 is known", c.Encoding)
}

// cutByFirefox recognizes the limit at which Firefox, by default, stops saving a body without saying so.
func cutByFirefox(body []byte) bool {
	const limit = 1 << 20
	return len(body) == limit || utf8.RuneCount(body) == limit
}

// replayedHeaders leaves out what described the body on the wire, and HTTP/2's pseudo-headers.
func (r *Response) replayedHeaders() (headers []Pair) {
	contentType := cmp.Or(Header(r.Headers, "Content-Type"), r.Content.MimeType)
	if r.Content.Encoding == "" {
		contentType = asUTF8(contentType, r.Content.Text)
	}
	for _, h := range r.Headers {
		switch name := strings.ToLower(h.Name); name {
		case "content-length", "content-encoding", "transfer-encoding", "connection", "keep-alive":
		case "content-type":
			headers, contentType = append(headers, Pair{h.Name, cmp.Or(contentType, h.Value)}), ""
		default:
			for line := range strings.SplitSeq(h.Value, "\n") { // Firefox and Safari join repeated headers with line breaks
				if !strings.HasPrefix(name, ":") {
					headers = append(headers, Pair{h.Name, strings.TrimSpace(line)})
				}
			}
		}
	}
	if contentType != "" {
		headers = append(headers, Pair{"Content-Type", contentType})
	}
	return headers
}

// asUTF8 returns a Content-Type under which text, which the recorder has already decoded, is not decoded again.
func asUTF8(contentType, text string) string {
	if charset.Decode(text, contentType) == strings.TrimPrefix(text, "\ufeff") {
		return contentType
	}
	mediaType, _, _ := strings.Cut(contentType, ";")
	return cmp.Or(mediaType, "text/plain") + "; charset=utf-8"
}
