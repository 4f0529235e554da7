package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/server"
)

func backupCommand() *cobra.Command {
	var file, data string
	command := &cobra.Command{
		Use:   "backup FOLDER",
		Short: "Copy the state, key and trends to a new folder",
		Long: `Copy the data folder, also while Pollux runs. The copy holds the key to the
stored secrets, unless that comes from POLLUX_KEY: guard it like the original.

To restore, stop Pollux and put the copy in the place of the data folder.`,
		Example: "  pollux backup --config /etc/pollux/pollux.yaml /var/backups/pollux/monday",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if data == "" {
				folder, findings := config.DataFolder(file)
				config.WriteFindings(cmd.ErrOrStderr(), findings)
				if findings.HasErrors() {
					return exitStatus(1)
				}
				data = folder
			}
			if err := server.Backup(cmd.Context(), data, args[0]); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Copied %s to %s\n", data, args[0])
			return nil
		},
	}
	command.Flags().StringVar(&file, "config", defaultConfig, "the configuration `file` that names the data folder")
	command.Flags().StringVar(&data, "data", "", "the data `folder` itself")
	command.MarkFlagsMutuallyExclusive("config", "data")
	return command
}
