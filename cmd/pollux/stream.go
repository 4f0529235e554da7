package main

import (
	"github.com/spf13/cobra"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/cli/client"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
)

func streamCommand() *cobra.Command {
	var (
		options terminal.Options
		types   []string
		text    string
		follow  bool
		har     string
	)
	cmd := asClientCommand(&cobra.Command{
		Use:   "stream ELEMENT",
		Short: "Show an element's Stream Viewer events, and follow them live",
		Example: `  pollux stream encoder-1
  pollux stream encoder-1 --type request,response --grep /status --details
  pollux stream encoder-1 --har encoder.har`,
		Args: cobra.ExactArgs(1),
	}, func(c client.Commands, cmd *cobra.Command, args []string) (err error) {
		if har != "" {
			return c.SaveRecording(cmd.Context(), args[0], har)
		}
		if options.Filter, err = terminal.NewFilter(types, text); err != nil {
			return err
		}
		options.JSON = c.JSON
		if follow {
			return c.Follow(cmd.Context(), args[0], options)
		}
		return c.History(cmd.Context(), args[0], options)
	})
	cmd.Flags().StringSliceVar(&types, "type", nil, "only events of these `types`, such as set,request,response,error")
	cmd.Flags().StringVar(&text, "grep", "", "only events that hold this `text`, in any letter case")
	cmd.Flags().BoolVar(&options.Details, "details", false, "show headers, bodies, bindings and bytes")
	cmd.Flags().BoolVar(&follow, "follow", true, "go on after the history; --follow=false ends there")
	harOutput.addFlag(cmd, &har, "har", "instead, save the traffic that the stream holds in this HAR `file`")
	var typeNames []string
	for t := range stream.Log + 1 {
		typeNames = append(typeNames, t.String())
	}
	offerWords(cmd, "type", typeNames...)
	for _, other := range []string{"type", "grep", "details", "follow"} {
		cmd.MarkFlagsMutuallyExclusive("har", other)
	}
	return cmd
}
