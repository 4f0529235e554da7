package config

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/protocols"
)

// Validate returns the findings of a configuration (.yaml, .yml or .json) with all that it names, or else of a protocol.
func Validate(ref string) protocols.Findings { return ValidateEach(ref)[0] }

// ValidateEach returns the findings of each of several files.
func ValidateEach(refs ...string) []protocols.Findings {
	var loader engine.Loader
	defer loader.Close()
	each := make([]protocols.Findings, len(refs))
	for i, ref := range refs {
		each[i] = validate(ref, &loader)
	}
	return each
}

func validate(ref string, loader *engine.Loader) protocols.Findings {
	if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(ref))) {
		_, findings := Load(ref)
		return findings
	}
	source, err := FindProtocol(".", ref)
	if err != nil {
		return protocols.Findings{{
			Position: protocols.Position{File: ref, Line: 1, Column: 1}, Severity: protocols.Error,
			Code: "unreadable-file", Message: err.Error(), Remedy: "give a path, or a name from `pollux protocols`",
		}}
	}
	_, findings := source.loadWith(loader)
	return findings
}

// WriteFindings writes a line for each finding, with the line of the file under it.
func WriteFindings(w io.Writer, findings protocols.Findings) {
	for _, finding := range findings {
		text := terminal.Safe(finding.String()) + "\n"
		if source := strings.TrimSpace(finding.Source); source != "" {
			text += fmt.Sprintf("%6d | %s\n", finding.Line, terminal.Safe(strings.ReplaceAll(source, "\t", " ")))
		}
		fmt.Fprint(w, text)
	}
}
