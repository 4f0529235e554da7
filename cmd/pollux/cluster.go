package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/cli/client"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/server"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

func clusterCommand() *cobra.Command {
	var timeout time.Duration
	drain := asClientCommand(&cobra.Command{
		Use: "drain NODE", Short: "Move a node's elements to the others, and wait until it has none",
		Example: "  pollux cluster drain node-2", Args: cobra.ExactArgs(1),
	}, func(c client.Commands, cmd *cobra.Command, args []string) error {
		return c.Drain(cmd.Context(), args[0], timeout)
	})
	drain.Flags().DurationVar(&timeout, "timeout", 2*time.Minute, "give up waiting after this `time`; the node goes on draining")
	cmd := &cobra.Command{Use: "cluster", Short: "Manage the nodes that share a fleet", Example: "  pollux cluster status"}
	cmd.AddCommand(
		asClientCommand(&cobra.Command{Use: "status", Short: "List the nodes", Example: "  pollux cluster status", Args: cobra.NoArgs},
			func(c client.Commands, cmd *cobra.Command, _ []string) error { return c.ClusterStatus(cmd.Context()) }),
		drain,
		asClientCommand(&cobra.Command{
			Use: "undrain NODE", Short: "Let a drained node take its share again", Example: "  pollux cluster undrain node-2", Args: cobra.ExactArgs(1),
		}, func(c client.Commands, cmd *cobra.Command, args []string) error {
			return c.Undrain(cmd.Context(), args[0])
		}),
		asClientCommand(&cobra.Command{
			Use: "forget NODE", Short: "Stop expecting a node that has gone for good", Example: "  pollux cluster forget node-2", Args: cobra.ExactArgs(1),
		}, func(c client.Commands, cmd *cobra.Command, args []string) error {
			return c.Forget(cmd.Context(), args[0])
		}),
		importCommand(),
	)
	return requireSubcommand(cmd)
}

func importCommand() *cobra.Command {
	var replace bool
	command := &cobra.Command{
		Use:   "import [pollux.yaml]",
		Short: "Move a single Pollux's state into a cluster",
		Long: `Copy the saved values, states, alarms, masks, users, tokens, API-made elements
and uploaded protocols of the configuration's data folder into its cluster.
Stop that Pollux, and any node of the cluster, first.

The folder's key becomes the cluster's. Its trends, history, audit log and jobs
stay in it, and are served again when it runs as a node.`,
		Example: "  pollux cluster import /etc/pollux/pollux.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, findings := config.Load(append(args, defaultConfig)[0])
			config.WriteFindings(cmd.ErrOrStderr(), findings)
			if c == nil {
				return exitStatus(1)
			}
			records, err := server.Import(cmd.Context(), c, replace)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Imported %d records from %s\n", records, c.Data)
			if os.Getenv(store.KeyVariable) == "" {
				fmt.Fprintf(cmd.OutOrStdout(), "Start every node with %s set to the text of %s\n", store.KeyVariable, filepath.Join(c.Data, store.KeyFile))
			}
			return nil
		},
	}
	command.Flags().BoolVar(&replace, "replace", false, "overwrite the records that the cluster already has, or import a folder again")
	return command
}
