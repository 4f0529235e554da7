package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/protocols"
)

func validateCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Report every mistake in protocols or a configuration",
		Long: `Check protocols, or a configuration (.yaml, .yml or .json) with all the
protocols and files that it names. Nothing is sent to a device.

The exit status is 1 if there is an error; warnings alone leave it 0.`,
		Example: "  pollux validate encoder.xml\n  pollux validate --json pollux.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			all := protocols.Findings{}
			for i, findings := range config.ValidateEach(files...) {
				all = append(all, findings...)
				if asJSON {
					continue
				}
				config.WriteFindings(cmd.OutOrStdout(), findings)
				if len(findings) == 0 {
					fmt.Fprintf(cmd.ErrOrStderr(), "%s: ok\n", files[i])
				}
			}
			if asJSON {
				if err := terminal.WriteJSON(cmd.OutOrStdout(), all); err != nil {
					return err
				}
			}
			if all.HasErrors() {
				return exitStatus(1)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the findings as a JSON list")
	return command
}
