package simulation

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols"
)

// simulatorsOf returns the drivers that can simulate a device.
func simulatorsOf[D protocols.Markup](drivers []D) (simulators []driver.Simulator) {
	for _, d := range drivers {
		if s, ok := protocols.Markup(d).(driver.Simulator); ok {
			simulators = append(simulators, s)
		}
	}
	return simulators
}

// startSize is how much of a file it takes to tell what kind of recording it is.
const startSize = 4096

// simulatorFor returns the simulator that reads a recording. It goes by the file's start, and then by its extension.
// Any other file goes to the first of the default drivers.
func simulatorFor(path string, start []byte) driver.Simulator {
	simulators := simulatorsOf(engine.DefaultDrivers())
	i := slices.IndexFunc(simulators, func(s driver.Simulator) bool { return s.IsRecording(start) })
	if i < 0 {
		extension := strings.ToLower(filepath.Ext(path))
		i = slices.IndexFunc(simulators, func(s driver.Simulator) bool { return slices.Contains(s.RecordingFormats(), extension) })
	}
	return simulators[max(i, 0)]
}

// ReadRecording reads a recording from a file, and returns it with the simulator that plays it. If host is not empty,
// it keeps only that host's traffic.
func ReadRecording(path, host string) (*driver.Recording, driver.Simulator, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, fmt.Errorf("%s cannot be read: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	in := bufio.NewReaderSize(file, startSize)
	start, _ := in.Peek(startSize) // the simulator reports a file that cannot be read
	simulator := simulatorFor(path, start)
	recording, err := simulator.ReadRecording(path, in, host)
	return recording, simulator, err
}

// Plays reports whether one of a protocol's drivers can use a recording.
func Plays(p *protocols.Protocol, recording *driver.Recording) bool {
	return slices.ContainsFunc(simulatorsOf(p.Drivers), func(s driver.Simulator) bool {
		return slices.Contains(s.RecordingFormats(), recording.Replies.Format)
	})
}
