package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/cli/client"
)

const clientHelp = `POLLUX_URL is the server (http://127.0.0.1:8420 by default), and POLLUX_TOKEN a token for it.`

// asClientCommand completes a command that is a client of the API.
func asClientCommand(cmd *cobra.Command, run func(c client.Commands, cmd *cobra.Command, args []string) error) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.Long = cmp.Or(cmd.Long, cmd.Short+".") + "\n\n" + clientHelp
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server, err := client.FromEnvironment()
		if err != nil {
			return err
		}
		return run(client.Commands{Client: server, Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr(), JSON: *asJSON}, cmd, args)
	}
	return cmd
}
