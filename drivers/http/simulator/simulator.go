// Package simulator plays an HTTP device: it answers requests with written or recorded replies.
package simulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/http/har"
)

const format = ".har"

// Simulator implements driver.Simulator.
type Simulator struct{}

// RecordingFormats implements driver.Simulator.
func (Simulator) RecordingFormats() []string { return []string{format} }

var harStart = regexp.MustCompile(`^\W*"log"\s*:\s*\{`)

// IsRecording implements driver.Simulator.
func (Simulator) IsRecording(start []byte) bool { return harStart.Match(start) }

// ReadRecording reads a HAR file.
func (Simulator) ReadRecording(name string, in io.Reader, host string) (*driver.Recording, error) {
	exchanges, err := har.Read(name, in)
	if err != nil {
		return nil, err
	}
	if host != "" {
		origins := Origins(exchanges)
		exchanges = slices.DeleteFunc(exchanges, func(x har.Exchange) bool {
			return hostOf(x.Origin) != hostOf(host) && !strings.HasPrefix(hostOf(x.Origin), hostOf(host)+":")
		})
		if len(exchanges) == 0 {
			return nil, fmt.Errorf("%s has no host %s; it has %s", name, host, strings.Join(origins, ", "))
		}
	}
	recording := &driver.Recording{
		Replies: Encode(Replay(exchanges)), Count: len(exchanges), Addresses: Origins(exchanges), Polls: pollTimes(exchanges),
	}
	for _, x := range exchanges {
		if x.Incomplete {
			recording.Incomplete = append(recording.Incomplete, driver.Request{Method: x.Method, Target: x.Target})
		}
	}
	return recording, nil
}

// Encode returns replies in the form that a device takes. Of those that fit a request, the first answers it.
func Encode(replies []Reply) driver.Replies {
	encoded := driver.Replies{Format: format}
	encoded.Data, _ = json.Marshal(replies) // a Reply has only texts, bytes and integers
	for _, reply := range replies {
		encoded.Largest = max(encoded.Largest, len(reply.Body))
	}
	return encoded
}

// NewDevice implements driver.Simulator. The options' Fault is a Fault other than Refused, or a status.
func (Simulator) NewDevice(options driver.DeviceOptions) (driver.Device, error) {
	var fault Fault
	status, _ := strconv.Atoi(options.Fault)
	switch {
	case status >= http.StatusOK && status <= 599:
		return newDevice(options, func(r *Reply) { *r = Reply{Status: status, Delay: r.Delay} }), nil
	case fault.UnmarshalText([]byte(options.Fault)) != nil || fault == Refused:
		return nil, fmt.Errorf("cannot be %q; use timeout, closed, truncated, malformed, or a status such as 503", options.Fault)
	}
	return newDevice(options, func(r *Reply) { r.Fault = cmp.Or(fault, r.Fault) }), nil
}
