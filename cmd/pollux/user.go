package main

import (
	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/cli/client"
	"github.com/pollux-engine/pollux/internal/web/access"
)

func userCommand() *cobra.Command {
	var grant access.Grant
	cmd := &cobra.Command{Use: "user", Short: "Manage the users of a running fleet", Example: "  pollux user add ann --role operator"}
	cmd.AddCommand(
		asClientCommand(&cobra.Command{Use: "list", Short: "List the users", Example: "  pollux user list", Args: cobra.NoArgs},
			func(c client.Commands, cmd *cobra.Command, _ []string) error { return c.Users(cmd.Context()) }),
		withGrant(&grant, asClientCommand(&cobra.Command{
			Use: "add NAME", Short: "Add a user; the password is asked for, or read from standard input", Args: cobra.ExactArgs(1),
			Example: "  pollux user add ann --role operator --label site=ghent",
		}, func(c client.Commands, cmd *cobra.Command, args []string) error {
			return c.AddUser(cmd.Context(), args[0], grant, cmd.InOrStdin())
		})),
		withGrant(&grant, asClientCommand(&cobra.Command{
			Use: "grant NAME", Short: "Replace a user's role and scope", Args: cobra.ExactArgs(1),
			Example: "  pollux user grant ann --role viewer --element 'encoder-*'",
		}, func(c client.Commands, cmd *cobra.Command, args []string) error {
			return c.SetGrant(cmd.Context(), args[0], grant)
		})),
		asClientCommand(&cobra.Command{
			Use: "password NAME", Short: "Replace a user's password, and end that user's sessions", Args: cobra.ExactArgs(1),
			Example: "  pollux user password ann",
		}, func(c client.Commands, cmd *cobra.Command, args []string) error {
			return c.SetPassword(cmd.Context(), args[0], cmd.InOrStdin())
		}),
		asClientCommand(&cobra.Command{Use: "remove NAME", Short: "Remove a user", Example: "  pollux user remove ann", Args: cobra.ExactArgs(1)},
			func(c client.Commands, cmd *cobra.Command, args []string) error {
				return c.RemoveUser(cmd.Context(), args[0])
			}),
	)
	return requireSubcommand(cmd)
}

// withGrant adds the flags for a role and a scope.
func withGrant(grant *access.Grant, cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar((*string)(&grant.Role), "role", string(access.Viewer), "the `role`: viewer, operator or administrator")
	cmd.Flags().StringArrayVar(&grant.Elements, "element", nil, "limit it to elements of this `name`, with * as a wildcard; may be repeated")
	cmd.Flags().StringToStringVar(&grant.Labels, "label", nil, "limit it to elements that have each such `key=value`")
	return cmd
}

// requireSubcommand makes a mistyped subcommand an error, where cobra would print help and succeed.
func requireSubcommand(cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}
