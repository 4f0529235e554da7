package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pollux-engine/pollux/engine/stream/mask"
	"github.com/pollux-engine/pollux/internal/poll"
	"github.com/pollux-engine/pollux/internal/scaffold"
)

func initCommand() *cobra.Command {
	var o scaffold.Options
	var device poll.Options
	command := &cobra.Command{
		Use:   "init NAME",
		Short: "Start a protocol from a device's reply, or from a DataMiner protocol",
		Long: `Write a protocol in the folder NAME, with a passing test and editor support.

--from takes one reply in JSON, XML, CSV or lines of "name: value", as a URL or
a file. Its values become parameters and its lists tables. Secrets are masked
before anything is written. Without --from you get a small starter.

Given a DataMiner protocol.xml, it copies that, writes a QAction_<id>.js to port
for each C# QAction, and lists whatever else needs attention.

No file is ever replaced. The password comes from POLLUX_PASSWORD, or is asked for.`,
		Example: `  pollux init pdu --from http://192.0.2.8/api/status --username admin
  pollux init encoder --from reply.xml --path /status.xml
  pollux init switch --from connector/protocol.xml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if device.Element.Password, err = devicePassword(cmd, device.Element.Username); err != nil {
				return err
			}
			if o.Device, err = device.Device(); err != nil {
				return err
			}
			o.Folder, o.PollFlags = args[0], givenDeviceFlags(cmd)
			return scaffold.Run(cmd.Context(), o, cmd.OutOrStdout())
		},
	}
	command.Flags().SortFlags = false
	command.Flags().StringVar(&o.From, "from", "", "the `URL or file` of a reply, or a DataMiner protocol")
	command.Flags().StringVar(&o.Path, "path", "", "the `path` at which the device gives the reply in the file")
	addDeviceFlags(command, &device)
	return command
}

// givenDeviceFlags repeats the flags that poll needs too, without a proxy's password.
func givenDeviceFlags(cmd *cobra.Command) (words []string) {
	masker := new(mask.Secrets).Masker()
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, v := range values {
			if flag.Name != "from" && flag.Name != "path" {
				words = append(words, "--"+flag.Name+"="+masker.Text(v, mask.Names{}))
			}
		}
	})
	return words
}
