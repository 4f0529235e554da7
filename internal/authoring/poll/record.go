package poll

import (
	"errors"
	"fmt"
	"os"

	"github.com/pollux-engine/pollux/drivers/http/har"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/authoring/harexport"
)

const maxRecordingSize = 256 << 20

// recording collects the traffic of one session after another, for --record. Without a path it does nothing.
type recording struct {
	path    string
	room    int
	entries []har.Entry
}

// newRecording checks that the file can be written before any request is sent. It does not change the file's content.
func newRecording(path string) (*recording, error) {
	r := &recording{path: path, room: maxRecordingSize}
	if path == "" {
		return r, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("--record: %w", err)
	}
	return r, file.Close()
}

// follow records a journal's traffic until the returned function is called.
func (r *recording) follow(journal *stream.Journal) (end func()) {
	if r.path == "" {
		return func() {}
	}
	capture := journal.StartCapture(r.room)
	return func() {
		r.entries, r.room = append(r.entries, harexport.FromEvents(capture.Events())...), capture.Room()
	}
}

func (r *recording) save() error {
	if r.path == "" {
		return nil
	}
	file, err := os.Create(r.path)
	if err != nil {
		return err
	}
	if err := errors.Join(har.Write(file, r.entries), file.Close()); err != nil || r.room >= 0 {
		return err
	}
	return fmt.Errorf("%s holds only the first %d exchanges, which reach the limit of %d MiB", r.path, len(r.entries), maxRecordingSize>>20)
}
