// Package simulate is `pollux simulate`: it serves a recording as a device.
package simulate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/internal/authoring/simulation"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/internal/lib/mask"
)

// Options are what `pollux simulate` is given.
type Options struct {
	File, Listen, Host string
	Loop               bool
	Delay              time.Duration
	Fault              string        // in the words of the recording's driver
	Every              int           // the fault hits every so many replies
	SNMP               snmp.Settings // the v3 user that an agent answers
}

// Run serves until ctx ends, and prints each request.
func Run(ctx context.Context, o Options, out io.Writer) error {
	switch {
	case o.Every < 1 || o.Delay < 0:
		return errors.New("--every must be 1 or more, and --delay cannot be negative")
	case o.Fault == "" && o.Every > 1:
		return errors.New("--every needs a --fault")
	}
	if err := o.SNMP.Check(); err != nil {
		return err
	}
	recording, simulator, err := simulation.ReadRecording(o.File, o.Host)
	if err != nil {
		return errors.New(terminal.Safe(err.Error())) // it may quote the file
	}
	device, err := simulator.NewDevice(driver.DeviceOptions{
		Loop: o.Loop, Delay: o.Delay, Fault: o.Fault, Every: o.Every, Settings: []driver.Settings{o.SNMP},
		Answered: func(a driver.Answer) { fmt.Fprintln(out, describe(a)) },
	})
	if err != nil {
		return fmt.Errorf("--fault %w", err)
	}
	if err := device.Add(recording.Replies); err != nil {
		return err
	}
	return device.Serve(ctx, o.Listen, func(address string) { printSummary(out, recording, address) })
}

func printSummary(out io.Writer, recording *driver.Recording, address string) {
	warned := map[string]bool{}
	for _, r := range recording.Incomplete {
		if request := shown(r); !warned[request] {
			warned[request] = true
			fmt.Fprintf(out, "warning: %s %s; the simulator will hang up in the middle of it\n", request, driver.Incomplete)
		}
	}
	if len(recording.Addresses) == 0 {
		fmt.Fprintf(out, "Serving %d values at %s\n", recording.Count, address)
		return
	}
	fmt.Fprintf(out, "Serving %d replies from %s at %s\n", recording.Count, terminal.Safe(strings.Join(recording.Addresses, ", ")), address)
}

func describe(a driver.Answer) string {
	line := fmt.Sprintf("%s  %s  %s", time.Now().Format(time.TimeOnly), shown(a.Request), a.Outcome)
	if a.Mismatch != "" {
		line += " (it " + string(a.Mismatch) + ")"
	}
	if len(a.Missing) > 0 {
		line += fmt.Sprintf(" (%d not recorded, such as %s)", len(a.Missing), a.Missing[0].Target)
	}
	return line
}

func shown(r driver.Request) string {
	return terminal.Safe(new(mask.Secrets).Masker().Text(r.String(), mask.Names{}))
}
