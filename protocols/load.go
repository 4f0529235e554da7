package protocols

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// MaxFileSize is the most bytes that a protocol file or a script file may have.
const MaxFileSize = 32 << 20

// folder opens a file beside the protocol by its slash-separated name. It also returns the name to show.
type folder func(name string) (shown string, file fs.File, err error)

// Language is the protocol language with the markup of some drivers. It refuses a connection type that none of them has.
//
// Without any drivers it accepts DataMiner's markup for connections and does not read it. The protocol then has no
// operations, and only the parameters that say so are secret. It can be inspected, but not run:
// see [Protocol.NeedsDrivers].
type Language struct{ Drivers []Markup }

// Load is [Language.Load] without drivers. To run the protocol, use engine.Load.
func Load(file string, checks ...Check) (*Protocol, Findings) {
	return Language{}.Load(file, checks...)
}

// LoadFS is [Language.LoadFS] without drivers. To run the protocol, use engine.LoadFS.
func LoadFS(fsys fs.FS, name string, checks ...Check) (*Protocol, Findings) {
	return Language{}.LoadFS(fsys, name, checks...)
}

// XSD returns an XML Schema of the language, for editors. The namespace is that of the protocol which it is for, or "".
func (lang Language) XSD(namespace string) []byte {
	return schema.NewTable(lang.syntaxes()...).XSD(namespace)
}

func (lang Language) syntaxes() (all []schema.Syntax) {
	for _, driver := range lang.Drivers {
		all = append(all, driver.Syntax())
	}
	return all
}

// Load reads a protocol file and the scripts that it brings in, and reports every problem in them, sorted by position.
// The Protocol is nil when there is an error among the findings.
func (lang Language) Load(file string, checks ...Check) (*Protocol, Findings) {
	dir := filepath.Dir(file)
	l := newLoader(lang, file, func(name string) (string, fs.File, error) {
		f, err := os.OpenInRoot(dir, name) // no link may lead out of the folder either
		return filepath.Join(dir, name), f, err
	})
	data, err := readAll(os.Open(file))
	return l.load(data, err, checks)
}

// LoadFS is Load for a file in fsys.
func (lang Language) LoadFS(fsys fs.FS, name string, checks ...Check) (*Protocol, Findings) {
	l := newLoader(lang, name, func(script string) (string, fs.File, error) {
		script = path.Join(path.Dir(name), script)
		f, err := fsys.Open(script)
		return script, f, err
	})
	data, err := readAll(fsys.Open(name))
	return l.load(data, err, checks)
}

// readAll reads and closes a file that has just been opened. Its errors leave out the name, which findings give.
func readAll(file fs.File, err error) ([]byte, error) {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return markup.ReadAll(file, MaxFileSize)
}

func (l *loader) load(data []byte, readErr error, checks []Check) (*Protocol, Findings) {
	start := Position{l.file, 1, 1}
	switch {
	case errors.Is(readErr, markup.ErrTooLarge):
		l.add(start, Error, CodeTooLarge, "the file cannot be read: "+readErr.Error(), "split the protocol, or move its scripts to files")
	case readErr != nil:
		l.add(start, Error, CodeUnreadable, "the file cannot be read: "+readErr.Error(), "check its name and permissions")
	default:
		if root := l.parse(data); root != nil {
			l.skippedMarkup = l.schema.Check(root, l.Report)
			l.build(root)
			checker{l}.check(root)
			for _, check := range checks {
				l.findings = append(l.findings, check(l.protocol)...)
			}
		}
	}
	findings := l.sorted()
	if findings.HasErrors() {
		return nil, findings
	}
	l.protocol.Digest = l.digest()
	return l.protocol, findings
}

// decode returns a file's text, or nil, and notes the file as a part of the protocol.
func (l *loader) decode(file string, data []byte) *markup.Text {
	text, err := markup.Decode(data)
	if err != nil {
		l.add(Position{file, 1, 1}, Error, CodeEncoding, err.Error(), "save the file as UTF-8, and declare that")
		return nil
	}
	l.texts[file] = text
	l.protocol.Files = append(l.protocol.Files, file)
	if text.Guessed >= 0 {
		line, column := text.Position(text.Guessed)
		l.add(Position{file, line, column}, Warning, CodeEncoding, "the file is not UTF-8, so it was read as Windows-1252", "save it as UTF-8")
	}
	return text
}

// parse returns the Protocol tag, or nil.
func (l *loader) parse(data []byte) *markup.Node {
	text := l.decode(l.file, data)
	if text == nil {
		return nil
	}
	root, err := markup.Parse(text)
	switch {
	case err != nil && err.TooDeep:
		l.add(l.position(err.At), Error, CodeTooDeep, err.Message, "close the tags that are left open")
	case err != nil:
		l.add(l.position(err.At), Error, CodeMalformed, "malformed XML: "+err.Message,
			"mend the markup here; in text, write < as &lt; and & as &amp;, or use CDATA")
	case root == nil:
		l.add(l.position(0), Error, CodeNotProtocol, "the file is empty, or holds no XML", "a protocol's outermost tag is <Protocol>")
	case root.Name != "Protocol":
		l.Fail(root, CodeNotProtocol, "the file starts with "+root.Label(), "a protocol's outermost tag is <Protocol>")
	default:
		return root
	}
	return nil
}

func (l *loader) digest() string {
	hash := sha256.New()
	for _, file := range l.protocol.Files {
		content := l.texts[file].Content
		fmt.Fprintf(hash, "%d:%s", len(content), content)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
