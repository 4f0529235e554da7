package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/internal/cli/client"
)

func writesCommand() *cobra.Command {
	return asClientCommand(&cobra.Command{
		Use:     "writes [ELEMENT]",
		Short:   "List the sets and what became of them",
		Example: "  pollux writes encoder-1",
		Args:    cobra.MaximumNArgs(1),
	}, func(c client.Commands, cmd *cobra.Command, args []string) error {
		return c.Writes(cmd.Context(), strings.Join(args, ""))
	})
}
