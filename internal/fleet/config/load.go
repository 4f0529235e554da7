package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols"
)

const maxFileSize = 128 << 20

// Load reads a configuration and everything that it names. The findings are the file's own, then its protocols'.
// The Config is nil when one of them is an error.
func Load(path string) (*Config, protocols.Findings) { return read(path, (*loader).load) }

// DataFolder reads only `data`, so that a backup needs neither the file's environment variables nor its protocols.
func DataFolder(path string) (string, protocols.Findings) {
	c, findings := read(path, func(l *loader, root *yaml.Node) {
		if node, found := locate(root, "data"); found {
			l.decode("data", node, reflect.ValueOf(&l.config.Data).Elem())
		}
	})
	if c == nil {
		return "", findings
	}
	return c.Data, nil
}

func read(path string, load func(*loader, *yaml.Node)) (*Config, protocols.Findings) {
	l := &loader{config: New(), loaded: map[string]*protocols.Protocol{}, decoder: decoder{
		document: document{file: path}, dir: filepath.Dir(path),
		fields: map[reflect.Type]map[string]reflect.StructField{}, pems: map[string]PEM{}, secretLines: map[int]bool{},
	}}
	defer l.protocolLoader.Close()
	if data, err := readFile(path); err != nil {
		l.reportAt(1, 1, "unreadable-file", "the file cannot be read: "+err.Error(), "check its path and permissions")
	} else if root := l.parse(data); root != nil {
		load(l, root)
	}
	findings := append(l.sortedFindings(l.secretLines), l.protocolFindings...)
	if findings.HasErrors() {
		return nil, findings
	}
	l.config.Data = relativeTo(l.dir, l.config.Data)
	return l.config, findings
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return markup.ReadAll(file, maxFileSize)
}

type loader struct {
	decoder
	config           *Config
	loaded           map[string]*protocols.Protocol // by path; nil for one that has errors
	protocolLoader   engine.Loader
	protocolFindings protocols.Findings
}

func (l *loader) load(root *yaml.Node) {
	file := struct {
		Config
		Elements []Element `json:"elements"`
	}{Config: *l.config}
	l.decode("the file", root, reflect.ValueOf(&file).Elem())
	*l.config = file.Config
	l.reportProblems(l.config.check(), root)

	list, _ := locate(root, "elements")
	defaults, _ := locate(root, "defaults")
	lines := make(map[string]int, len(file.Elements))
	l.config.Elements = make([]*Definition, 0, len(file.Elements))
	for i, e := range file.Elements {
		node := resolveAlias(list.Content[i])
		if l.reported[node] { // it is not a mapping
			continue
		}
		if line, taken := lines[e.Name]; taken && e.Name != "" {
			l.reportProblems(Problems{{"name", fmt.Sprintf("the element on line %d is also named %q", line, e.Name), "give each its own name"}}, node)
		}
		lines[e.Name] = node.Line
		l.loadElement(e, node, defaults)
	}
	l.reportProblems(l.config.unusedDefaults(), root)
	l.checkTemplateUse(root)
}

func (l *loader) loadElement(e Element, node, defaults *yaml.Node) {
	written := func(key string) bool {
		given, found := locate(node, key)
		return found && !isNull(given)
	}
	ref := e.Protocol
	if !written("protocol") {
		ref = l.config.Defaults.Protocol
	}
	p, missing := l.protocol(ref)
	d, problems := l.config.define(e, &l.config.Defaults, p, written)
	l.reportProblems(append(problems, missing...), node, defaults)
	if before := l.config.Elements; len(before) > 0 {
		d.shareSettings(before[len(before)-1])
	}
	l.config.Elements = append(l.config.Elements, d)
}

// protocol loads each protocol once, however its path is spelt.
func (l *loader) protocol(ref string) (*protocols.Protocol, Problems) {
	if p, seen := l.config.Protocols[ref]; seen || ref == "" {
		return p, nil
	}
	source, err := FindProtocol(l.dir, ref)
	if err != nil {
		l.config.Protocols[ref] = nil
		return nil, Problems{{"protocol", err.Error(), "give a path relative to this file, or a name from `pollux protocols`"}}
	}
	p, seen := l.loaded[source.Path]
	if !seen {
		var findings protocols.Findings
		p, findings = source.loadWith(&l.protocolLoader)
		if p != nil {
			p.AddSecretNames(l.config.SecretNames)
		}
		l.loaded[source.Path], l.protocolFindings = p, append(l.protocolFindings, findings...)
	}
	l.config.Protocols[ref] = p
	return p, nil
}

// unusedDefaults finds default parameters that no protocol has. One that only some have applies to those.
func (c *Config) unusedDefaults() (problems Problems) {
	for ref := range c.Defaults.Parameters {
		has := func(d *Definition) bool { return d.Protocol == nil || d.Protocol.FindParam(ref) != nil }
		if len(c.Elements) > 0 && !slices.ContainsFunc(c.Elements, has) {
			problems.add("defaults.parameters."+ref, fmt.Sprintf("no element has a parameter %q", ref), SuggestParam(c.Elements[0].Protocol, ref))
		}
	}
	return problems
}
