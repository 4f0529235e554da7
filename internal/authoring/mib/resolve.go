package mib

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sleepinggenius2/gosmi/parser"
)

// maxDepth is the most arcs that an OID may have. It also bounds every chain of references, so a cycle ends there.
const maxDepth = 128

// resolver follows names to their definitions, across modules. Its methods return a *Problem in place of an error,
// and the same one for every definition that a mistake costs.
type resolver struct {
	path     *searchPath
	builtIn  *module
	modules  map[string]*module // by name; nil for one that was not found
	oids     map[*definition]OID
	syntaxes map[*definition]Syntax
	problems map[string]*Problem // by file and message
}

func (r *resolver) problem(m *module, line int, format string, args ...any) *Problem {
	message := fmt.Sprintf(format, args...)
	key := m.file + "\n" + message
	if r.problems[key] == nil {
		r.problems[key] = &Problem{File: m.file, Line: line, Message: message}
	}
	return r.problems[key]
}

func (r *resolver) broken(d *definition, cause error) *Problem {
	return r.problem(d.module, d.line, "%s cannot be read: %v", d.name, cause)
}

func (r *resolver) tooDeep(d *definition) *Problem {
	return r.problem(d.module, d.line, "%s is defined by itself, or through more than %d other names", d.name, maxDepth)
}

// imported returns the module that an import names.
func (r *resolver) imported(importer *module, clause *importClause) (*module, *Problem) {
	if isLanguageModule(clause.module) {
		return r.builtIn, nil
	}
	m, searched := r.modules[clause.module]
	if !searched {
		m = r.path.find(clause.module, importer.file)
		r.modules[clause.module] = m
	}
	switch {
	case m != nil:
		return m, nil
	case isCommonModule(clause.module):
		return r.builtIn, nil
	}
	return nil, r.notFound(importer, clause)
}

func (r *resolver) notFound(importer *module, clause *importClause) *Problem {
	return r.problem(importer, clause.line, "the imported module %s was not found (give its folder with --mib-path)", clause.module)
}

// lookUp returns the definition of a name that another definition uses.
func (r *resolver) lookUp(user *definition, name string) (*definition, *Problem) {
	m := user.module
	if d := m.byName[name]; d != nil {
		return d, nil
	}
	clause := m.importOf[name]
	if clause == nil {
		return r.lookUpUnimported(user, name)
	}
	source, problem := r.imported(m, clause)
	if problem != nil {
		return nil, problem
	}
	if d := cmp.Or(source.byName[name], r.builtIn.byName[name]); d != nil {
		return d, nil
	}
	if passedOn := source.importOf[name]; passedOn != nil { // imported from a module that only imports it too
		if origin, _ := r.imported(source, passedOn); origin != nil && origin.byName[name] != nil {
			return origin.byName[name], nil
		}
	}
	switch {
	case source != r.builtIn:
		return nil, r.problem(m, clause.line, "the imported module %s, in %s, does not define %s", clause.module, source.file, name)
	case isLanguageModule(clause.module):
		return nil, r.problem(m, clause.line, "the imported module %s does not define %s", clause.module, name)
	}
	return nil, r.notFound(m, clause)
}

// lookUpUnimported finds a name that the author forgot to import.
func (r *resolver) lookUpUnimported(user *definition, name string) (*definition, *Problem) {
	if d := r.builtIn.byName[name]; d != nil {
		return d, nil
	}
	for _, clause := range user.module.imports {
		if source, _ := r.imported(user.module, clause); source != nil && source.byName[name] != nil {
			return source.byName[name], nil
		}
	}
	return nil, r.problem(user.module, user.line, "%s is neither defined nor imported", name)
}

// oid returns the OID that a definition assigns.
func (r *resolver) oid(d *definition, depth int) (OID, *Problem) {
	if oid, known := r.oids[d]; known {
		return oid, nil
	}
	if depth > maxDepth {
		return nil, r.tooDeep(d)
	}
	oid, problem := r.oidValue(d, splitClauses(d.tokens)["::="], depth)
	if problem == nil {
		r.oids[d] = oid
	}
	return oid, problem
}

func (r *resolver) oidValue(d *definition, tokens tokenList, depth int) (OID, *Problem) {
	arcs, err := parseOID(tokens)
	if err != nil {
		return nil, r.broken(d, err)
	}
	var oid OID
	for _, arc := range arcs {
		if arc.Number != nil {
			oid = append(oid, uint32(*arc.Number))
			continue
		}
		above, problem := r.lookUp(d, string(*arc.Name))
		if problem == nil {
			oid, problem = r.oid(above, depth+1)
		}
		if problem != nil {
			return nil, problem
		}
		oid = slices.Clone(oid)
	}
	if len(oid) >= maxDepth {
		return nil, r.problem(d.module, d.line, "the OID of %s has %d numbers or more", d.name, maxDepth)
	}
	return oid, nil
}

// syntax returns the type of an object, or the one that a type assignment defines.
func (r *resolver) syntax(d *definition, depth int) (Syntax, *Problem) {
	if s, known := r.syntaxes[d]; known {
		return s, nil
	}
	if depth > maxDepth {
		return Syntax{}, r.tooDeep(d)
	}
	c := splitClauses(d.tokens)
	tokens := c["SYNTAX"]
	if tokens == nil && d.kind == typeAssignment {
		tokens = c["::="]
	}
	written, err := parseSyntax(tokens)
	if err != nil {
		return Syntax{}, r.broken(d, err)
	}
	name := string(written.Name)
	s := Syntax{Base: baseType(name)}
	if s.Base == "" {
		parent, problem := r.lookUp(d, name)
		if problem == nil {
			s, problem = r.syntax(parent, depth+1)
		}
		if problem != nil {
			return Syntax{}, problem
		}
	}
	if len(s.Types) > maxDepth {
		return Syntax{}, r.tooDeep(d)
	}
	s.Types = append([]string{name}, s.Types...)
	s.DisplayHint = cmp.Or(c.text("DISPLAY-HINT"), s.DisplayHint)
	s.refine(written)
	r.syntaxes[d] = s
	return s, nil
}

// refine applies the enumeration, the ranges or the sizes that follow a type's name.
func (s *Syntax) refine(written *parser.SyntaxType) {
	if len(written.Enum) > 0 {
		s.Enum = nil
	}
	for _, item := range written.Enum {
		s.Enum = append(s.Enum, NamedNumber{strings.TrimPrefix(string(item.Name), labelPrefix), parseNumber(item.Value)})
	}
	if written.SubType == nil || written.SubType.OctetString != nil && s.Base != OctetString { // a number has no SIZE
		return
	}
	var ends []int64
	for _, span := range slices.Concat(written.SubType.Integer, written.SubType.OctetString) {
		ends = append(ends, parseNumber(span.Start), parseNumber(cmp.Or(span.End, span.Start)))
	}
	s.Bounds = &Bounds{slices.Min(ends), slices.Max(ends)}
}
