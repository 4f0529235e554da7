package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/protocols/library"
)

// completeProtocol completes the built-in names that a word begins, or else files with those extensions.
func completeProtocol(extensions ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, word string) ([]string, cobra.ShellCompDirective) {
		names := slices.DeleteFunc(library.Names(), func(name string) bool { return !strings.HasPrefix(name, word) })
		if word != "" && len(names) > 0 {
			return names, cobra.ShellCompDirectiveDefault
		}
		return extensions, cobra.ShellCompDirectiveFilterFileExt
	}
}
