package main

import (
	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/authoring/simulate"
)

func simulateCommand() *cobra.Command {
	var o simulate.Options
	command := &cobra.Command{
		Use:   "simulate FILE.har",
		Short: "Serve a recording as a device",
		Long: `Answer requests with the replies in a HAR file, from poll --record, stream --har
or a browser. Several replies to one request come in turn. Ctrl-C ends it.`,
		Example: "  pollux simulate encoder.har\n  pollux simulate encoder.har --delay 2s --fault truncated --every 5",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.File = args[0]
			return simulate.Run(cmd.Context(), o, cmd.OutOrStdout())
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.Listen, "listen", "127.0.0.1:9000", "the `address` to serve on")
	flags.StringVar(&o.Host, "host", "", "serve only this `host` of the recording")
	flags.BoolVar(&o.Loop, "loop", false, "after a request's last reply, begin again with its first")
	flags.DurationVar(&o.Delay, "delay", 0, "the `time` to wait before each reply")
	flags.StringVar(&o.Fault, "fault", "", "spoil replies with this `kind`: timeout, closed, truncated, malformed, or a status")
	flags.IntVar(&o.Every, "every", 1, "spoil only every `N`th reply")
	offerWords(command, "fault", "timeout", "closed", "truncated", "malformed", "500", "503")
	return command
}
