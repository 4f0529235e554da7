package simulation

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/http/simulator"
)

// SimulatorFor returns the simulator that reads a recording. It goes by the file's extension, and takes the first
// default driver's for an extension that it does not know.
func SimulatorFor(path string) driver.Simulator {
	simulators := []driver.Simulator{simulator.Simulator{}}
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
