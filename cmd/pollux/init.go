package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/internal/authoring/scaffold"
	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
)

func initCommand() *cobra.Command {
	var o scaffold.Options
	var device poll.Options
	var request requestFlags
	command := &cobra.Command{
		Use:   "init NAME",
		Short: "Start a protocol from a device's reply, a MIB or a DataMiner protocol",
		Long: `Write a protocol in the folder NAME, with a passing test and editor support.

--from takes one reply, as a URL or a file: JSON, XML, HTML, Prometheus text, CSV
or lines of "name: value". Its values become parameters and its lists tables.
Without --from you get a small starter.

-X, -H, -d and --json say how to ask for the reply, as they do for curl. A secret
in the request becomes a parameter, and one in the reply is masked: neither is
written to a file. -H @FILE and -d @FILE keep it off the command line too.

--mib takes the MIB of an SNMP device. Its objects become parameters, tables and
writes, and its traps alarms. With --from snmp://HOST, or a saved walk, the
protocol has only what that device has, and a test.

Given a DataMiner protocol.xml, it copies that, writes a QAction_<id>.js to port
for each C# QAction, and lists whatever else needs attention.

No file is ever replaced.

` + deviceSecretsHelp,
		Example: `  pollux init pdu --from http://192.0.2.8/api/status --username admin
  pollux init meter --from http://192.0.2.9/rpc -d '{"method": "status"}' -H @key.txt
  pollux init encoder --from reply.xml --path /status.xml
  pollux init hpa --mib ACME-HPA.mib --mib-path mibs --from snmp://192.0.2.7
  pollux init switch --from connector/protocol.xml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := readDeviceSecrets(cmd, &device.Element); err != nil {
				return err
			}
			if o.Device, err = device.Device(); err != nil {
				return err
			}
			if err := request.apply(&o, cmd.InOrStdin()); err != nil {
				return err
			}
			o.Folder, o.PollFlags = args[0], givenDeviceFlags(cmd)
			return scaffold.Run(cmd.Context(), o, cmd.OutOrStdout())
		},
	}
	command.Flags().SortFlags = false
	command.Flags().StringVar(&o.From, "from", "", "the `URL or file` of a reply or an SNMP device, or a DataMiner protocol")
	command.Flags().StringArrayVar(&o.MIBs, "mib", nil, "a MIB `file` of the device; may be repeated")
	command.Flags().StringArrayVar(&o.MIBPath, "mib-path", nil, "a `folder` with the MIBs that it imports; may be repeated")
	command.Flags().StringVar(&o.Path, "path", "", "the `path` at which the device gives the reply in the file")
	request.add(command.Flags(), &o)
	addDeviceFlags(command, &device)
	return command
}

// requestFlags are curl's, as they were given.
type requestFlags struct{ headers, data, raw, json []string }

func (r *requestFlags) add(flags *pflag.FlagSet, o *scaffold.Options) {
	flags.StringVarP(&o.Verb, "request", "X", "", "the `verb` (default GET, or POST with a body)")
	flags.StringArrayVarP(&r.headers, "header", "H", nil, "a header to send, as `'Name: value'`, or @FILE for one on each line")
	flags.StringArrayVarP(&r.data, "data", "d", nil, "the `body` to send, or @FILE, or @- for standard input; several are joined by &")
	flags.StringArrayVar(&r.raw, "data-raw", nil, "like --data, for a `body` that may start with @")
	flags.StringArrayVar(&r.json, "json", nil, "like --data, for a `body` in JSON; it also asks for JSON")
	flags.StringArrayVar(&o.SecretNames, "secret", nil, "the `name` of another header or field that holds a secret")
}

// apply gives the options their headers and body.
func (r *requestFlags) apply(o *scaffold.Options, stdin io.Reader) error {
	if len(r.json) > 0 && len(r.data)+len(r.raw) > 0 {
		return errors.New("give the body with --json or with --data, not both")
	}
	for _, texts := range [][]string{r.headers, r.data, r.json} {
		if err := readNamedFiles(texts, stdin); err != nil {
			return err
		}
	}
	o.Headers = strings.FieldsFunc(strings.Join(r.headers, "\n"), func(r rune) bool { return r == '\n' || r == '\r' })
	o.Body = strings.Join(append(r.data, r.raw...), "&") + strings.Join(r.json, "")
	for _, name := range []string{"Content-Type:", "Accept:"} {
		isGiven := func(line string) bool { return strings.HasPrefix(strings.ToLower(line), strings.ToLower(name)) }
		if len(r.json) > 0 && !slices.ContainsFunc(o.Headers, isGiven) {
			o.Headers = append(o.Headers, name+" application/json")
		}
	}
	return nil
}

// readNamedFiles replaces each @FILE by the file's text, without the line break at its end.
func readNamedFiles(texts []string, stdin io.Reader) (err error) {
	for i, text := range texts {
		var data []byte
		switch name, isFile := strings.CutPrefix(text, "@"); {
		case !isFile:
			continue
		case name == "-":
			data, err = markup.ReadAll(stdin, protocols.MaxFileSize)
		default:
			data, err = os.ReadFile(name)
		}
		if err != nil {
			return fmt.Errorf("%s cannot be read: %w", text, err)
		}
		texts[i] = strings.TrimRight(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n")
	}
	return nil
}

// givenDeviceFlags repeats the flags that poll needs too, without a proxy's password.
func givenDeviceFlags(cmd *cobra.Command) (words []string) {
	masker := new(mask.Secrets).Masker()
	var shared cobra.Command
	addDeviceFlags(&shared, new(poll.Options))
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, v := range values {
			if shared.Flags().Lookup(flag.Name) != nil {
				words = append(words, "--"+flag.Name+"="+masker.Text(v, mask.Names{}))
			}
		}
	})
	return words
}
