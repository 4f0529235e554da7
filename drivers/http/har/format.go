// Package har reads and writes recordings of HTTP traffic as HAR 1.2 files.
package har

import (
	"encoding/json"
	"io"
	"runtime/debug"
)

// File is a HAR document. Names that start with an underscore are extensions, which the format allows.
type File struct {
	Log *Log `json:"log"`
}

// Log is the content of a File.
type Log struct {
	Version string  `json:"version"`
	Creator Creator `json:"creator"`
	Entries []Entry `json:"entries"`
}

// Creator is the program that wrote a File.
type Creator struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Entry is a request with its response.
type Entry struct {
	Started  string   `json:"startedDateTime"`
	Time     float64  `json:"time"` // in milliseconds, like Timings
	Request  Request  `json:"request"`
	Response Response `json:"response"`
	Cache    struct{} `json:"cache"`
	Timings  Timings  `json:"timings"`
}

// Pair is a header, a query value or a field of a form.
type Pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Message is what a request and a response have in common.
type Message struct {
	HTTPVersion string     `json:"httpVersion"`
	Cookies     []struct{} `json:"cookies"` // they are in the headers too
	Headers     []Pair     `json:"headers"`
	HeadersSize float64    `json:"headersSize"`
	BodySize    float64    `json:"bodySize"`
}

// Request is what was sent.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Message
	Query    []Pair    `json:"queryString"`
	PostData *PostData `json:"postData,omitempty"`
}

// PostData is a request's body.
type PostData struct {
	MimeType   string `json:"mimeType"`
	Text       string `json:"text"`
	Params     []Pair `json:"params,omitempty"`
	Incomplete bool   `json:"_incomplete,omitempty"`
}

// Response is what came back. Its status is 0 if nothing did.
type Response struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	Message
	Content     Content `json:"content"`
	RedirectURL string  `json:"redirectURL"`
	Cause       string  `json:"_cause,omitempty"` // of the failure, in the Stream Viewer's words
	Error       string  `json:"_error,omitempty"`
}

// Content is a response's body, with its Content-Encoding undone.
type Content struct {
	Size       float64 `json:"size"`
	MimeType   string  `json:"mimeType"`
	Text       string  `json:"text"`
	Encoding   string  `json:"encoding,omitempty"`
	Incomplete bool    `json:"_incomplete,omitempty"`
}

// Timings split an entry's time.
type Timings struct {
	Blocked float64 `json:"blocked"`
	Send    float64 `json:"send"`
	Wait    float64 `json:"wait"`
	Receive float64 `json:"receive"`
}

// Write writes entries as a HAR file.
func Write(w io.Writer, entries []Entry) error {
	log := &Log{Version: "1.2", Creator: Creator{Name: "Pollux"}, Entries: append([]Entry{}, entries...)}
	if info, ok := debug.ReadBuildInfo(); ok {
		log.Creator.Version = info.Main.Version
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(File{log})
}
