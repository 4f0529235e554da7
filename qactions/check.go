package qactions

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions/internal/source"
)

// entryPointName matches a function's name, or a path to a method.
var entryPointName = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(\.[\pL_$][\pL\pN_$]*)*$`)

// Check finds scripts that do not compile and entry points that do not exist. It warns of ids and names that are
// written in a script but not in the protocol; using one throws, which the script may intend to catch.
func Check(p *protocols.Protocol) protocols.Findings {
	c := &checker{protocol: p, pieces: map[protocols.Source]*source.Unit{}, scopes: map[string]*declarations{}}
	c.scope(nil)
	for _, q := range p.QActions {
		if q.Precompile && len(q.Triggers) == 0 && len(q.Includes) == 0 {
			continue
		}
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
		root, _, _ := strings.Cut(name, ".")
		_, inScript := own.names[root]
		_, inScope := scope.names[root]
		if entryPointName.MatchString(name) && (inScript || inScope || !own.complete || !scope.complete) {
			continue
		}
		remedy := fmt.Sprintf("declare function %s(protocol) in the script", name)
		if len(own.names) > 0 {
			remedy += ", or name one of " + strings.Join(slices.Sorted(maps.Keys(own.names)), ", ")
		}
		c.report(q.Pos, protocols.Error, "script-entry-point", fmt.Sprintf("QAction %d has no entry point %q", q.ID, name), remedy)
	}
}
