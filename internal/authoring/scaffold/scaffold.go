// Package scaffold is `pollux init`: it starts a protocol's folder from a device's reply, a MIB or a DataMiner protocol.
package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/protocols/library"
)

// Options are what `pollux init` is given.
type Options struct {
	Folder string // its name is the protocol's
	From   string // a URL or a file; empty for a starter
	Path   string // what to ask the device for, when From is not a URL

	MIBs    []string // files; with these, From is an SNMP agent or its recording
	MIBPath []string // folders with the modules that they import

	Verb        string   // GET by default, or POST with a Body
	Headers     []string // each as `Name: value`
	Body        string
	SecretNames []string // of headers and fields that hold secrets, beside those that always do

	Device    config.Element // how to reach a URL
	PollFlags []string       // the same, as flags of `pollux poll`
}

const maxListedTables = 12 // that the summary lists

// Run writes the folder, and says on out what to do next.
func Run(ctx context.Context, o Options, out io.Writer) error {
	if strings.TrimSpace(o.Folder) == "" {
		return errors.New("the name is empty")
	}
	switch {
	case len(o.MIBs) > 0:
		return o.fromMIB(ctx, out)
	case len(o.MIBPath) > 0 || isAgent(o.From):
		return errors.New("a protocol for an SNMP device is made from its MIB; give that with --mib, or try the built-in snmp-device")
	}
	if info, err := os.Stat(o.From); err == nil && info.IsDir() {
		o.From = filepath.Join(o.From, library.File)
	}
	s, err := o.source(ctx)
	if err != nil {
		return errors.New(terminal.Safe(o.newMasker(s).text(err.Error())))
	}
	if s.data != nil && protocolStart.MatchString(s.text) {
		return o.importProtocol(s, out)
	}
	if s.data != nil && mibStart.MatchString(s.text) {
		return fmt.Errorf("%s is a MIB; give it with --mib", o.From)
	}
	if isWalk(s.data) {
		return fmt.Errorf("%s holds an SNMP device's values; give the device's MIB too, with --mib", o.From)
	}
	if s.data != nil && gjson.Get(s.text, "log.entries.0.request.url").Exists() {
		return fmt.Errorf("%s is a recording, not one reply; serve it with `pollux simulate`, and give --from one of its URLs there", o.From)
	}
	return o.generate(s, out)
}

func (o Options) generate(s source, out io.Writer) error {
	taken := []string{replyName}
	for _, secret := range s.Secrets {
		taken = append(taken, secret.Name)
	}
	// Everything is made from the masked reply, so that no secret can reach a file.
	reply, found, err := o.newMasker(s).survey(s.text, taken)
	if err != nil {
		return fmt.Errorf("%s: %s", cmp.Or(s.origin, o.From), terminal.Safe(err.Error()))
	}
	name, err := o.protocolName()
	if err != nil {
		return err
	}
	d := newDraft(name, s.request, found)
	files, err := d.files(reply)
	if err != nil {
		return err
	}
	if err := o.write(append(files, editorFiles("")...), out); err != nil {
		return err
	}
	o.printNextSteps(d, found.Notes, s.origin, out)
	return nil
}

func (o Options) protocolName() (string, error) {
	folder, err := filepath.Abs(o.Folder)
	return terminal.Safe(filepath.Base(folder)), err
}

func (o Options) write(files []file, out io.Writer) error {
	written, err := write(o.Folder, files)
	if len(written) > 0 {
		fmt.Fprintf(out, "Wrote in %s: %s\n", o.Folder, strings.Join(written, ", "))
	}
	return err
}

func (o Options) printNextSteps(d draft, notes []string, origin string, out io.Writer) {
	fmt.Fprintf(out, "The protocol reads %s and %s.\n", english.Plural(len(d.Fields), "value", ""), english.Plural(len(d.Tables), "table", ""))
	for i, t := range d.Tables {
		if i == maxListedTables {
			fmt.Fprintf(out, "  and %d more\n", len(d.Tables)-i)
			break
		}
		fmt.Fprintf(out, "  %s: %s, %s, key %s\n", t.Name,
			english.Plural(len(t.Keys), "row", ""), english.Plural(len(t.Columns), "column", ""), t.Columns[0].Name)
	}
	if origin == "" && o.Path == "" {
		notes = append(notes, fmt.Sprintf("It asks the device for %s. Write the real path in the protocol's <Request> and in the test.", d.URL))
	}
	if !d.IsGet() {
		notes = append(notes, fmt.Sprintf("It sends this %s at every poll, so the request must only read.", d.Verb))
	}
	for _, secret := range d.Secrets {
		notes = append(notes, fmt.Sprintf("The parameter %s is %s. Its value is in no file.", secret.Name, secret.Location))
	}
	for _, note := range notes {
		fmt.Fprintln(out, terminal.Safe(note))
	}
	poll := o.pollCommand(origin)
	for _, secret := range d.Secrets {
		poll = append(poll, "--param", secret.Name+"=SECRET")
	}
	fmt.Fprintf(out, "\nNext:\n  %s\n  pollux test %s\n", strings.Join(poll, " "), o.protocolFile())
}

// pollCommand returns the words of the command that polls the device. The address may be unknown.
func (o Options) pollCommand(address string) []string {
	poll := []string{"pollux", "poll", o.protocolFile(), terminal.Quote(cmp.Or(address, "ADDRESS"))}
	for _, flag := range o.PollFlags {
		poll = append(poll, terminal.Quote(flag))
	}
	return poll
}

// protocolFile names the file in a command, since the folder's name could be that of a built-in protocol.
func (o Options) protocolFile() string { return terminal.Quote(filepath.Join(o.Folder, library.File)) }
