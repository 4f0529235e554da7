package runner

import (
	"encoding/json"
	"slices"

	"github.com/pollux-engine/pollux/qactions/internal/sandbox"
	"github.com/pollux-engine/pollux/qactions/internal/view"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

// program is a protocol's scripts. Each is compiled when it first runs.
type program struct {
	description string // the schema as JSON, until it is loaded
	schema      wire.Schema
	model       *view.Model
	scripts     []*sandbox.Script
}

func (p *program) load() error {
	if p.model != nil {
		return nil
	}
	if err := json.Unmarshal([]byte(p.description), &p.schema); err != nil {
		return err
	}
	p.description, p.model, p.scripts = "", view.NewModel(&p.schema), make([]*sandbox.Script, len(p.schema.QActions))
	return nil
}

func (p *program) script(index int) (script *sandbox.Script, failure *sandbox.Failure) {
	if q := &p.schema.QActions[index]; p.scripts[index] == nil {
		scope := slices.Clone(p.schema.Shared)
		for _, index := range q.Includes {
			scope = append(scope, p.schema.Included[index])
		}
		p.scripts[index], failure = sandbox.Compile(q.Source, scope, q.EntryPoints)
	}
	return p.scripts[index], failure
}
