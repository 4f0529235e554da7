package source

import (
	"reflect"
	"strings"

	"github.com/dop251/goja/ast"
)

// calls visits every call in the unit. goja has no walker of its own, and reflection outlives new kinds of node.
func (u *Unit) calls(visit func(*ast.CallExpression)) { walk(reflect.ValueOf(u.Tree), visit) }

func walk(v reflect.Value, visit func(*ast.CallExpression)) {
	switch v.Kind() {
	case reflect.Interface:
		walk(v.Elem(), visit)
	case reflect.Pointer:
		if v.IsNil() {
			return
		}
		switch node := v.Interface().(type) {
		case *ast.VariableDeclaration:
			return // a function's list of these repeats its var statements
		case *ast.CallExpression:
			visit(node)
		}
		walk(v.Elem(), visit)
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanInterface() {
				walk(field, visit)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	}
}

// declared returns the names that the unit declares at its top level, each with its parameters if it is
// plainly a function. It is not complete when destructuring declares names too.
func (u *Unit) declared() (names map[string]*ast.ParameterList, complete bool) {
	names, complete = map[string]*ast.ParameterList{}, true
	var bindings []*ast.Binding
	for _, declaration := range u.Tree.DeclarationList {
		bindings = append(bindings, declaration.List...)
	}
	for _, statement := range u.Tree.Body.List {
		switch s := statement.(type) {
		case *ast.FunctionDeclaration:
			names[s.Function.Name.Name.String()] = s.Function.ParameterList
		case *ast.ClassDeclaration:
			names[s.Class.Name.Name.String()] = nil
		case *ast.LexicalDeclaration:
			bindings = append(bindings, s.List...)
		}
	}
	for _, binding := range bindings {
		if name, ok := binding.Target.(*ast.Identifier); ok {
			names[name.Name.String()] = parametersOf(binding.Initializer)
		} else {
			complete = false
		}
	}
	return names, complete
}

func parametersOf(e ast.Expression) *ast.ParameterList {
	switch f := e.(type) {
	case *ast.FunctionLiteral:
		return f.ParameterList
	case *ast.ArrowFunctionLiteral:
		return f.ParameterList
	}
	return nil
}

// Mentions reports whether any of the words occurs anywhere in the unit's files, even in a comment.
func (u *Unit) Mentions(words ...string) bool {
	for _, p := range u.pieces {
		for _, word := range words {
			if strings.Contains(p.Code, word) {
				return true
			}
		}
	}
	return false
}
