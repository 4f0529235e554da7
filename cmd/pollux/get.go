package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/cli/client"
)

func getCommand() *cobra.Command {
	var key string
	cmd := asClientCommand(&cobra.Command{
		Use:   "get ELEMENT [PARAMETER|TABLE]",
		Short: "Print an element's values, one value, or a table",
		Example: `  pollux get encoder-1
  pollux get encoder-1 bitrate
  pollux get pdu-1 outlets
  pollux get pdu-1 outletState --key 3
  pollux get pdu-1 'outletState[3]'`,
		Args: cobra.RangeArgs(1, 2),
	}, func(c client.Commands, cmd *cobra.Command, args []string) error {
		if len(args) == 1 && key != "" {
			return errors.New("--key needs a column's name after the element's")
		} else if len(args) == 1 {
			return c.Parameters(cmd.Context(), args[0])
		}
		return c.Get(cmd.Context(), args[0], args[1], key)
	})
	cmd.Flags().StringVar(&key, "key", "", "the `row`, when the parameter is a column")
	return cmd
}
