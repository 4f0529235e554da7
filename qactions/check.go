package qactions

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions/internal/source"
)

// Check finds scripts that do not compile and entry points that do not exist. It warns of ids and names that are
// written in a script but not in the protocol; using one throws, which the script may intend to catch.
func Check(p *protocols.Protocol) protocols.Findings {
	c := &checker{protocol: p, pieces: map[protocols.Source]*source.Unit{}, scopes: map[string]*declarations{}}
	for _, q := range p.QActions {
		c.piece(q.Source, q.EntryPoints) // first, while a shared script's entry points are at hand
	}
	for _, q := range p.QActions {
		c.qaction(q)
	}
	return c.findings
}

type checker struct {
	protocol *protocols.Protocol
	findings protocols.Findings
	pieces   map[protocols.Source]*source.Unit // nil for one that does not compile
	scopes   map[string]*declarations          // by the files included; nil for one that does not compile
}

// declarations is what some code declares at its top level.
type declarations struct {
	names    map[string]*ast.ParameterList
	complete bool
}

func (c *checker) report(pos protocols.Position, severity protocols.Severity, code, message, remedy string) {
	c.findings = append(c.findings, protocols.Finding{Position: pos, Severity: severity, Code: code, Message: message, Remedy: remedy})
}

func (c *checker) compile(pieces ...protocols.Source) *source.Unit {
	unit, err := source.Body(pieces...)
	if err != nil {
		c.report(err.Pos, protocols.Error, "script-syntax", "the script does not compile: "+err.Message,
			"correct the JavaScript; a script is a function body in strict mode")
		return nil
	}
	return unit
}

// piece checks one piece of code by itself, once however many QActions use it.
func (c *checker) piece(code protocols.Source, entryPoints []string) *source.Unit {
	unit, seen := c.pieces[code]
	if !seen {
		if unit = c.compile(code); unit != nil {
			c.literals(unit, entryPoints)
		}
		c.pieces[code] = unit
	}
	return unit
}

// scope checks the shared code together with included files, where their names may clash.
func (c *checker) scope(includes []protocols.Source) *declarations {
	var key strings.Builder
	for _, include := range includes {
		key.WriteString(include.Pos.File + "\x00")
	}
	if scope, seen := c.scopes[key.String()]; seen {
		return scope
	}
	pieces, sound := slices.Concat(c.protocol.Shared, includes), len(includes) == 0 || c.scope(nil) != nil
	for _, piece := range pieces {
		sound = c.piece(piece, nil) != nil && sound
	}
	var scope *declarations
	if len(pieces) == 0 {
		scope = &declarations{complete: true}
	} else if sound {
		scope = declarationsOf(c.compile(pieces...))
	}
	c.scopes[key.String()] = scope
	return scope
}

func declarationsOf(unit *source.Unit) *declarations {
	if unit == nil {
		return nil
	}
	names, complete := unit.Declared()
	return &declarations{names, complete}
}

func (c *checker) qaction(q *protocols.QAction) {
	scope, unit := c.scope(q.Includes), c.piece(q.Source, q.EntryPoints)
	if scope == nil || unit == nil || len(q.EntryPoints) == 0 {
		return
	}
	own := declarationsOf(unit)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(q.EntryPoints))) {
		_, inScript := own.names[name]
		_, inScope := scope.names[name]
		if parser.IsIdentifier(name) && (inScript || inScope || !own.complete || !scope.complete) {
			continue
		}
		remedy := "declare a function of that name in the script"
		if nearest := protocols.Nearest(name, slices.Sorted(maps.Keys(own.names))); nearest != "" {
			remedy += ", or write " + nearest
		}
		c.report(q.Pos, protocols.Error, "script-entry-point", fmt.Sprintf("QAction %d has no entry point %q", q.ID, name), remedy)
	}
}
