package main

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pollux-engine/pollux/internal/cli/client"
)

var negativeNumber = regexp.MustCompile(`^-[\d.]`)

// numberPrefix is put before a negative number, so that it is not parsed as flags. No real argument can contain it.
const numberPrefix = "\x00"

func setCommand() *cobra.Command {
	var set client.Set
	var noWait bool
	cmd := asClientCommand(&cobra.Command{
		Use:   "set ELEMENT PARAMETER [VALUE]",
		Short: "Set a parameter or a cell, or press a button",
		Long: `Set a parameter or a cell, or press a button, and wait for the outcome.
The exit status is 1 if that is failed, unknown or unconfirmed.`,
		Example: `  pollux set encoder-1 gain -3.5
  pollux set encoder-1 reboot
  pollux set pdu-1 outletState off --key 3
  pollux set pdu-1 'outletState[3]' off`,
		DisableFlagParsing: true,
		Args:               parseAmongNumbers,
	}, func(c client.Commands, cmd *cobra.Command, _ []string) error {
		arg := func(i int) string { return strings.TrimPrefix(cmd.Flags().Arg(i), numberPrefix) }
		set.Key = strings.TrimPrefix(set.Key, numberPrefix)
		if cmd.Flags().NArg() == 3 {
			set.Value = new(arg(2))
		}
		set.Wait = !noWait
		return c.Set(cmd.Context(), arg(0), arg(1), set)
	})
	cmd.Flags().StringVar(&set.Key, "key", "", "the `row`, when the parameter is a column")
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "end once Pollux has taken the set, whatever becomes of it")
	return cmd
}

func parseAmongNumbers(cmd *cobra.Command, args []string) error {
	shielded := make([]string, len(args))
	for i, arg := range args {
		shielded[i] = negativeNumber.ReplaceAllString(arg, numberPrefix+"$0")
	}
	if err := cmd.Flags().Parse(shielded); err != nil {
		return err
	}
	if cmd.Flags().Changed("help") {
		return pflag.ErrHelp
	}
	return cobra.RangeArgs(2, 3)(cmd, cmd.Flags().Args())
}
