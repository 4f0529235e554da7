package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/cli/client"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/web/access"
)

func tokenCommand() *cobra.Command {
	var (
		grant    access.Grant
		lifetime config.Duration
	)
	create := withGrant(&grant, asClientCommand(&cobra.Command{
		Use: "create NAME", Short: "Make a token and print it; it cannot be read again", Args: cobra.ExactArgs(1),
		Example: "  pollux token create prometheus --role viewer --expires 90d",
	}, func(c client.Commands, cmd *cobra.Command, args []string) error {
		return c.CreateToken(cmd.Context(), args[0], grant, time.Duration(lifetime))
	}))
	addPositive(create, &lifetime, "expires", "end it after this `time`, such as 12h or 90d")
	cmd := &cobra.Command{Use: "token", Short: "Manage the API tokens of a running fleet", Example: "  pollux token create prometheus"}
	cmd.AddCommand(
		create,
		asClientCommand(&cobra.Command{Use: "list", Short: "List the tokens", Example: "  pollux token list", Args: cobra.NoArgs},
			func(c client.Commands, cmd *cobra.Command, _ []string) error { return c.Tokens(cmd.Context()) }),
		asClientCommand(&cobra.Command{
			Use: "revoke NAME", Short: "Revoke a token, and end its streams", Example: "  pollux token revoke prometheus", Args: cobra.ExactArgs(1),
		}, func(c client.Commands, cmd *cobra.Command, args []string) error {
			return c.RevokeToken(cmd.Context(), args[0])
		}),
		asClientCommand(&cobra.Command{
			Use: "link", Short: "Print a link that signs in to the console as POLLUX_TOKEN, once", Example: "  pollux token link", Args: cobra.NoArgs,
		}, func(c client.Commands, cmd *cobra.Command, _ []string) error { return c.Link(cmd.Context()) }),
	)
	return requireSubcommand(cmd)
}
