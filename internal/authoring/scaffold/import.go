package scaffold

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/library"
)

var (
	protocolStart = regexp.MustCompile(`^(?s:\s|<\?.*?\?>|<!--.*?-->)*<(\w+:)?Protocol[\s>]`)
	functionName  = regexp.MustCompile(`[\pL_][\pL\d_]*$`) // C# writes Class.Method
)

// starter is what the JavaScript for a C# QAction begins with.
type starter struct {
	ID, Line  int
	Name      string
	Triggers  []string
	Functions []string // its entry points
	Shared    bool     // its code runs before every script, so it must not throw
}

func (s starter) file() string { return fmt.Sprintf("QAction_%d.js", s.ID) }

// importProtocol copies a DataMiner protocol as it is, adds a script for each C# QAction, and lists what needs attention.
// Scripts that stand beside the original, or in the folder, are kept.
func (o Options) importProtocol(original source, out io.Writer) error {
	starters, err := startersFor(o.From, original.data)
	if err != nil {
		return err
	}
	path := filepath.Join(o.Folder, library.File)
	present, _ := os.ReadFile(path) // usually there is none
	files := []file{{library.File, original.data, bytes.Equal(present, original.data)}}
	for _, s := range starters {
		script, err := os.ReadFile(filepath.Join(filepath.Dir(o.From), s.file()))
		if errors.Is(err, fs.ErrNotExist) {
			script, err = codegen.Render(templates, "port.js.tmpl", s)
		}
		if err != nil {
			return err
		}
		files = append(files, file{s.file(), script, true})
	}
	// The protocol stays as it is, so the editor's settings lead to its schema.
	files = append(append(files, editorFiles(namespaceOf(original.text))...), file{".vscode/settings.json", schemaLink, true})
	if err := o.write(files, out); err != nil {
		return err
	}
	if len(starters) > 0 {
		fmt.Fprintln(out, "\nThese run in place of the C#. A new one throws until you have ported it:")
	}
	for _, s := range starters {
		fmt.Fprintln(out, strings.TrimRight("  "+s.file()+"  "+terminal.Safe(s.Name), " "))
	}
	if _, findings := engine.Load(path); len(findings) > 0 {
		fmt.Fprintln(out, "\nThis needs attention. An error keeps the protocol from loading:")
		config.WriteFindings(out, findings)
	}
	fmt.Fprintf(out, "\nNext:\n  pollux validate %s\n  pollux poll %[1]s ADDRESS --stream\n", o.protocolFile())
	return nil
}

// namespaceOf returns the namespace of a document's outermost tag.
func namespaceOf(text string) string {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if tag, ok := token.(xml.StartElement); ok {
			return tag.Name.Space
		}
	}
	return ""
}

func startersFor(name string, data []byte) (starters []starter, err error) {
	text, err := markup.Decode(data)
	if err != nil {
		return nil, err
	}
	root, malformed := markup.Parse(text)
	if malformed != nil {
		line, column := text.Position(malformed.At)
		return nil, fmt.Errorf("%s:%d:%d: malformed XML: %s", name, line, column, terminal.Safe(malformed.Message))
	}
	names := map[int]string{}
	for _, param := range root.All("Params", "Param") {
		if id, ok := idIn(param.Attr("id").Value()); ok {
			names[id] = terminal.Safe(strings.TrimSpace(param.Child("Name").Value()))
		}
	}
	for _, n := range root.All("QActions", "QAction") {
		if id, ok := idIn(n.Attr("id").Value()); ok && strings.EqualFold(strings.TrimSpace(n.Attr("encoding").Value()), "csharp") {
			s := newStarter(n, names)
			s.ID = id
			s.Line, _ = text.Position(n.At)
			starters = append(starters, s)
		}
	}
	return starters, nil
}

func newStarter(qaction *markup.Node, paramNames map[int]string) starter {
	s := starter{Name: qaction.Attr("name").Value()}
	for trigger := range strings.SplitSeq(qaction.Attr("triggers").Value(), ";") {
		if id, ok := idIn(trigger); ok {
			s.Triggers = append(s.Triggers, fmt.Sprintf("%d (%s)", id, paramNames[id]))
		}
	}
	for entry := range strings.SplitSeq(qaction.Attr("entryPoint").Value(), ";") {
		if name := functionName.FindString(strings.TrimSpace(entry)); name != "" && !slices.Contains(s.Functions, name) {
			s.Functions = append(s.Functions, name)
		}
	}
	s.Shared = s.Triggers == nil && strings.Contains(strings.ToLower(qaction.Attr("options").Value()), "precompile")
	return s
}

func idIn(text string) (int, bool) {
	id, err := strconv.Atoi(strings.TrimSpace(text))
	return id, err == nil
}
