package scaffold

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
	"github.com/pollux-engine/pollux/internal/authoring/mibprotocol"
	"github.com/pollux-engine/pollux/internal/authoring/protocoltest"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/protocols/library"
)

var mibStart = regexp.MustCompile(`(?m)^\s*[A-Z][\w-]*\s+DEFINITIONS\s*::=\s*BEGIN\b`)

// isWalk reports whether data is a .snmprec file or the output of snmpwalk -On.
func isWalk(data []byte) bool {
	if !recording.StartsLikeOne(data) {
		return false
	}
	_, err := recording.Read("", bytes.NewReader(data))
	return err == nil
}

// fromMIB writes the protocol of the MIBs and, given a device, its recording and a test.
func (o Options) fromMIB(ctx context.Context, out io.Writer) error {
	if o.Path != "" || o.Verb != "" || o.Body != "" || len(o.Headers)+len(o.SecretNames) > 0 {
		return errors.New("--path, --request, --header, --data and --secret are for HTTP, and do not go with --mib")
	}
	m, err := mib.Load(o.MIBs, o.MIBPath)
	if err != nil {
		return errors.New(terminal.Safe(err.Error()))
	}
	for _, problem := range m.Problems {
		fmt.Fprintln(out, terminal.Safe(problem.String()))
	}
	wanted, err := o.mibOptions(ctx, m)
	if err != nil {
		return errors.New(terminal.Safe(err.Error()))
	}
	made, err := mibprotocol.Generate(m, wanted)
	if err != nil {
		return err
	}
	files := []file{{name: library.File, content: made.XML}}
	if made.Test != nil {
		files, err = withTest(ctx, files[0], made)
		if err != nil {
			return err
		}
	}
	if err := o.write(append(files, editorFiles("")...), out); err != nil {
		return err
	}
	o.printMIBSteps(made, out)
	return nil
}

// mibOptions reads the device, if there is one.
func (o Options) mibOptions(ctx context.Context, m *mib.MIB) (wanted mibprotocol.Options, err error) {
	settings := o.Device.SNMP.ForDriver()
	wanted.Secrets = append(settings.Secrets(), o.Device.Password)
	wanted.Name, err = o.protocolName()
	if err := errors.Join(err, settings.Check()); err != nil {
		return wanted, err
	}
	// An agent that is not asked may be as old as its MIB.
	version := pdu.V2c
	if m.SMIv1 && o.From == "" {
		version = pdu.V1
	}
	credentials, err := settings.Credentials(version)
	version = credentials.Version
	switch {
	case err != nil:
	case isAgent(o.From):
		wanted.Device, version, err = o.readAgent(ctx, m)
	case o.From != "":
		wanted.Device, err = readRecording(o.From, m)
	}
	wanted.Type = map[pdu.Version]string{pdu.V1: "snmp", pdu.V2c: "snmpv2", pdu.V3: "snmpv3"}[version]
	return wanted, err
}

func (o Options) printMIBSteps(made *mibprotocol.Result, out io.Writer) {
	fmt.Fprintf(out, "The protocol reads %s and %s, sets %s and takes %s.\n", english.Plural(made.Values, "value", ""),
		english.Plural(made.Tables, "table", ""), english.Plural(made.Writes, "object", ""), english.Plural(made.Traps, "trap", ""))
	if made.Unpaired > 0 {
		fmt.Fprintf(out, "No clearing trap was found for %s. Such an alarm stays until an operator clears it, unless you give two traps the same Link.\n",
			english.Plural(made.Unpaired, "alarm trap", ""))
	}
	for _, note := range made.Notes {
		fmt.Fprintln(out, terminal.Safe(note))
	}
	address := ""
	if isAgent(o.From) {
		address = o.From
	}
	fmt.Fprintf(out, "\nNext:\n  %s\n", strings.Join(o.pollCommand(address), " "))
	if made.Test != nil {
		fmt.Fprintf(out, "  pollux test %s\n", o.protocolFile())
	}
}

// withTest adds the recording and the test to a protocol. `pollux test --update` fills in the test's values, in a
// temporary folder so that a failure leaves nothing behind.
func withTest(ctx context.Context, protocol file, made *mibprotocol.Result) ([]file, error) {
	folder, err := os.MkdirTemp("", "pollux-init")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	files := []file{protocol, {name: testFile, content: made.Test}, {name: mibprotocol.RecordingFile, content: made.Recording}}
	if _, err := write(folder, files); err != nil {
		return nil, err
	}
	var report strings.Builder
	if protocoltest.Run(ctx, protocoltest.Options{Targets: []string{folder}, Update: true}, &report, &report) != protocoltest.Passed {
		return nil, fmt.Errorf("the protocol's test fails, so nothing was written; without --from you get a protocol and no test\n%s", &report)
	}
	files[1].content, err = os.ReadFile(filepath.Join(folder, testFile))
	return files, err
}
