package wire

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Head is a status line and the header lines after it, as received.
type Head string

// StatusLine returns the first line.
func (h Head) StatusLine() string {
	line, _, _ := strings.Cut(string(h), "\n")
	return strings.TrimSpace(line)
}

// All yields each header's key and value.
func (h Head) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for rest := h.fields(); rest != ""; {
			var key, value string
			key, value, rest = cutField(rest)
			if key != "" && !yield(key, value) {
				return
			}
		}
	}
}

// Values yields the value of each header named key, in any letter case.
func (h Head) Values(key string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for k, v := range h.All() {
			if Is(k, key) && !yield(v) {
				return
			}
		}
	}
}

// Get returns the first value of a header, or "".
func (h Head) Get(key string) string {
	for v := range h.Values(key) {
		return v
	}
	return ""
}

func (h Head) fields() string {
	_, fields, _ := strings.Cut(string(h), "\n")
	return fields
}

// Is compares names without regard to letter case.
func Is(name, other string) bool { return len(name) == len(other) && strings.EqualFold(name, other) }

// HasToken reports whether a comma-separated list holds token.
func HasToken(list, token string) bool {
	for item := range strings.SplitSeq(list, ",") {
		if Is(strings.TrimSpace(item), token) {
			return true
		}
	}
	return false
}

// cutField takes the first header off lines, and unfolds it. A line without a colon has no key.
func cutField(lines string) (key, value, rest string) {
	line, rest, _ := strings.Cut(lines, "\n")
	for rest != "" && (rest[0] == ' ' || rest[0] == '\t') {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	if whole := lines[:len(lines)-len(rest)]; len(whole) > len(line)+1 {
		line = strings.Join(strings.Fields(whole), " ")
	}
	key, value, ok := strings.Cut(line, ":")
	if !ok {
		return "", "", rest
	}
	return strings.TrimSpace(key), strings.TrimSpace(value), rest
}

const versionPrefix = "HTTP/"

// findStatusLine skips blank lines, and refuses anything else that cannot start a reply without waiting for more of it.
func (r *reader) findStatusLine() (Progress, error) {
	var err error
	for {
		for r.start < r.end && (r.block[r.start] == '\r' || r.block[r.start] == '\n') {
			r.start++
		}
		data := r.buffered()
		n := min(len(data), len(versionPrefix))
		switch {
		case n < len(versionPrefix) && err == nil:
			err = r.fill()
		case n == 0:
			return Sent, err
		case !bytes.EqualFold(data[:n], []byte(versionPrefix)[:n]):
			return Junk, malformed("an HTTP status line", string(data))
		default:
			return Answered, unexpected(err)
		}
	}
}

// readHead consumes a head. The result is part of the buffer, valid until the next read.
func (r *reader) readHead() ([]byte, error) {
	for line := 0; ; {
		data := r.buffered()
		switch i := bytes.IndexByte(data[line:], '\n'); {
		case i < 0:
			if err := r.fill(); err != nil {
				return nil, unexpected(err)
			}
		case i > 1 || i == 1 && data[line] != '\r':
			line += i + 1
		case bytes.IndexByte(data[:line], 0) >= 0:
			return nil, fmt.Errorf("%w: a header holds a NUL byte", ErrMalformed)
		default:
			r.start += line + i + 1
			return data[:line+i+1], nil
		}
	}
}

// smallBodySize guesses the size of the body after a head, or returns 0 if it is unknown or over blockSize.
// The guess only sizes an allocation, before the head is parsed.
func smallBodySize(head []byte) int {
	_, rest, _ := bytes.Cut(head, []byte("gth:")) // the end of Content-Length; a rare first letter is found fastest
	value, _, _ := bytes.Cut(rest, []byte("\n"))
	if len(value) == 0 {
		return 0
	}
	size, err := strconv.Atoi(string(bytes.TrimSpace(value)))
	if err != nil || size < 0 || size > blockSize {
		return 0
	}
	return size
}

// framing is what a head says of the body and the connection.
type framing struct {
	status    int
	length    int64 // -1 when not given
	chunked   bool
	keepAlive bool
	cookies   bool
	codings   []coding // in the order in which they were applied
}

func (f *framing) parse(head Head) error {
	line := head.StatusLine()
	version, rest, _ := strings.Cut(line, " ")
	code, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	status, err := strconv.Atoi(code)
	if err != nil || len(code) != 3 || status < 100 {
		return malformed("a status of three digits", line)
	}
	*f = framing{status: status, length: -1, keepAlive: !Is(version, "HTTP/1.0")}
	for rest := head.fields(); rest != "" && err == nil; {
		var key, value string
		key, value, rest = cutField(rest)
		err = f.addHeader(key, value)
	}
	return err
}

func (f *framing) addHeader(key, value string) error {
	switch {
	case Is(key, "Content-Length"):
		for item := range strings.SplitSeq(value, ",") {
			n, err := strconv.ParseInt(strings.TrimSpace(item), 10, 64)
			if err != nil || n < 0 || f.length >= 0 && n != f.length {
				return malformed("one Content-Length", value)
			}
			f.length = n
		}
	case Is(key, "Transfer-Encoding"):
		f.chunked = f.chunked || HasToken(value, "chunked")
		return f.addCodings(value)
	case Is(key, "Content-Encoding"):
		return f.addCodings(value)
	case Is(key, "Connection"):
		f.keepAlive = !HasToken(value, "close") && (f.keepAlive || HasToken(value, "keep-alive"))
	case Is(key, "Set-Cookie"):
		f.cookies = true
	}
	return nil
}
