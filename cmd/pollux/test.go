package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/authoring/protocoltest"
	"github.com/pollux-engine/pollux/internal/authoring/simulation"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

func testCommand() *cobra.Command {
	var o protocoltest.Options
	command := &cobra.Command{
		Use:   "test [FILE | FOLDER | PROTOCOL]...",
		Short: "Run protocols' tests, without a device and in virtual time",
		Long: `Run the *.test.yaml files beside protocols: those in the current folder and
below, or those of the given files, folders and protocols. Each test gives the
real engine replies, sets and time, and expects requests, values and alarms.

The exit status is 0, or 1 if a test failed, or 2 if a file has a mistake.`,
		Example: "  pollux test\n  pollux test encoder.xml --run login --update\n  pollux test protocols/ --junit report.xml",
		RunE: func(cmd *cobra.Command, targets []string) error {
			o.Targets = targets
			return exitStatus(protocoltest.Run(cmd.Context(), o, cmd.OutOrStdout(), cmd.ErrOrStderr()))
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.Run, "run", "", "only the tests whose name matches this regular `expression`")
	flags.BoolVar(&o.Update, "update", false, "rewrite the expectations that do not hold, and fill in blank ones")
	junitOutput.addFlag(command, &o.JUnit, "junit", "also write a JUnit report to this `file`")
	addTimeLimit(command, &o.Timeout, "one test")
	return command
}

// addTimeLimit adds the --timeout of a command that runs in virtual time.
func addTimeLimit(command *cobra.Command, limit *time.Duration, what string) {
	*limit = simulation.DefaultLimit
	addPositive(command, (*config.Duration)(limit), "timeout", fmt.Sprintf("the real `time` that %s may take (default %s)", what, *limit))
}
