package simulation

import (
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

// SimulatorFor returns the simulator that reads a recording. It goes by the file's extension. A file with an unknown
// extension goes to the first of the default drivers.
func SimulatorFor(path string) driver.Simulator {
	simulators := simulatorsOf(engine.DefaultDrivers())
	for _, s := range simulators {
		if slices.Contains(s.RecordingFormats(), strings.ToLower(filepath.Ext(path))) {
			return s
		}
	}
	return simulators[0]
}

// ReadRecording reads a recording from a file. If host is not empty, it keeps only that host's traffic.
func ReadRecording(path, host string) (*driver.Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	return SimulatorFor(path).ReadRecording(path, file, host)
}
