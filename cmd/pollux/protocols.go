package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/config"
	"github.com/pollux-engine/pollux/internal/terminal"
	"github.com/pollux-engine/pollux/protocols/library"
)

func protocolsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "protocols",
		Short:   "List the built-in protocols",
		Long:    "List the protocols that are built into Pollux. Their names can stand wherever a protocol's path can.",
		Example: "  pollux protocols\n  pollux protocols copy haproxy my-haproxy",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var rows [][]string
			for _, name := range library.Names() {
				p := config.BuiltIn(name)
				rows = append(rows, []string{name, p.Version, p.Description})
			}
			return terminal.WriteTable(cmd.OutOrStdout(), []string{"name", "version", "description"}, rows)
		},
	}
	command.AddCommand(&cobra.Command{
		Use:     "copy NAME FOLDER",
		Short:   "Write a built-in protocol's files to a folder, to read or change them",
		Example: "  pollux protocols copy haproxy my-haproxy",
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			files, ok := library.Folder(args[0])
			if !ok {
				return fmt.Errorf("there is no built-in protocol %q; `pollux protocols` lists them", args[0])
			}
			return os.CopyFS(args[1], files)
		},
	})
	return command
}
