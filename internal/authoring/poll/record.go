package poll

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pollux-engine/pollux/drivers/http/har"
	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/drivers/snmp/simulator"
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/authoring/harexport"
	"github.com/pollux-engine/pollux/internal/authoring/snmpexport"
)

const maxRecordingSize = 256 << 20

// recording collects the traffic of one session after another, for --record. Without paths it does nothing.
type recording struct {
	paths    []string
	warnings io.Writer
	room     int
	entries  []har.Entry
	values   *snmpexport.Values
	onlySNMP bool // the protocol has no other driver
}

// newRecording checks that the files can be written before any request is sent. It does not change their content.
func newRecording(paths, secrets []string, warnings io.Writer) (*recording, error) {
	for _, path := range paths {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
		if err == nil {
			err = file.Close()
		}
		if err != nil {
			return nil, fmt.Errorf("--record: %w", err)
		}
	}
	return &recording{paths: paths, warnings: warnings, room: maxRecordingSize, values: snmpexport.New(secrets)}, nil
}

// follow records an element's traffic until the returned function is called.
func (r *recording) follow(e *engine.Element) (end func()) {
	if len(r.paths) == 0 {
		return func() {}
	}
	r.onlySNMP = snmp.UsedBy(e.Protocol()) && len(e.Protocol().Drivers) == 1
	capture := e.Stream().StartCapture(r.room)
	return func() {
		events := capture.Events()
		r.entries, r.room = append(r.entries, harexport.FromEvents(events)...), capture.Room()
		r.values.Add(events)
	}
}

func (r *recording) save() error {
	if len(r.paths) == 0 {
		return nil
	}
	var savedHTTP, savedSNMP bool
	for _, path := range r.paths {
		extension := strings.ToLower(filepath.Ext(path))
		isSNMP := r.onlySNMP || extension == simulator.Format
		if err := r.write(path, isSNMP); err != nil {
			return err
		}
		if isSNMP && extension == ".har" {
			fmt.Fprintf(r.warnings, "warning: the protocol speaks only SNMP, so %s is a .snmprec file\n", path)
		}
		savedHTTP, savedSNMP = savedHTTP || !isSNMP, savedSNMP || isSNMP
	}
	if !savedHTTP && len(r.entries) > 0 {
		fmt.Fprintln(r.warnings, "warning: the HTTP traffic was not recorded; also give --record FILE.har")
	}
	if !savedSNMP && r.values.Len() > 0 {
		fmt.Fprintln(r.warnings, "warning: the SNMP traffic was not recorded; also give --record FILE.snmprec")
	}
	if r.room < 0 {
		return fmt.Errorf("%s holds only the first %d exchanges, which reach the limit of %d MiB",
			strings.Join(r.paths, " with "), len(r.entries)+r.values.Responses(), maxRecordingSize>>20)
	}
	return nil
}

func (r *recording) write(path string, isSNMP bool) error {
	if isSNMP && r.values.Len() == 0 {
		return fmt.Errorf("%s was not written, since no SNMP agent gave a value", path)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if isSNMP {
		return errors.Join(r.values.Write(file), file.Close())
	}
	return errors.Join(har.Write(file, r.entries), file.Close())
}
