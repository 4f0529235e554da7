// Package source joins a script and the code in its scope into one program, and maps positions in it back to the files.
package source

import (
	"errors"
	"fmt"
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"

	"github.com/pollux-engine/pollux/protocols"
)

// Error is a problem at a position in a script.
type Error struct {
	Pos     protocols.Position
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Pos, e.Message) }

// Unit is JavaScript made of pieces from several files, whose value is one function.
type Unit struct {
	Program *goja.Program
	Tree    *ast.FunctionLiteral

	text   strings.Builder
	pieces []piece
}

type piece struct {
	protocols.Source
	start int // its offset in the text
}

// Body compiles pieces as the body of one strict function.
func Body(pieces ...protocols.Source) (*Unit, *Error) {
	u := &Unit{}
	u.text.WriteString(`(function(){"use strict";`)
	u.add(pieces...)
	u.text.WriteString("})")
	return u, u.compile()
}

// Script compiles a function that takes protocol and the index of an entry point. It evaluates the scope afresh,
// runs the script, and calls the entry point if there are any.
//
// The script stands first, at its own line and column, so that an Error's stack property agrees with the file.
func Script(script protocols.Source, scope []protocols.Source, entryPoints []string) (*Unit, *Error) {
	u := &Unit{}
	u.text.WriteString(`(function(protocol,$$place){"use strict";let $$entries;const $$script=function(){`)
	if len(entryPoints) > 0 {
		fmt.Fprintf(&u.text, "$$entries=[()=>%s];", strings.Join(entryPoints, ",()=>"))
	}
	if script.Pos.Line > 1 {
		u.text.WriteString(strings.Repeat("\n", script.Pos.Line-1) + strings.Repeat(" ", max(script.Pos.Column-1, 0)))
	}
	u.add(script)
	u.text.WriteString("};")
	u.add(scope...)
	u.text.WriteString("const $$result=$$script();return $$entries?$$entries[$$place]()(protocol):$$result})")
	return u, u.compile()
}

func (u *Unit) add(pieces ...protocols.Source) {
	for _, p := range pieces {
		u.pieces = append(u.pieces, piece{p, u.text.Len()})
		u.text.WriteString(p.Code)
		u.text.WriteString("\n;")
	}
}

func (u *Unit) name() string { return u.pieces[0].Pos.File }

func (u *Unit) compile() *Error {
	// With source maps on, a sourceMappingURL comment would make the parser read a file.
	tree, err := goja.Parse(u.name(), u.text.String(), parser.WithDisableSourceMaps)
	if err != nil {
		return u.explain(err)
	}
	statement, _ := tree.Body[0].(*ast.ExpressionStatement)
	if statement != nil && len(tree.Body) == 1 {
		u.Tree, _ = statement.Expression.(*ast.FunctionLiteral)
	}
	if u.Tree == nil {
		return &Error{u.Start(), "a closing brace has no opening one"}
	}
	if u.Program, err = goja.CompileAST(tree, true); err != nil {
		return u.explain(err)
	}
	return nil
}

// endsInAwait matches the text before an operand that the parser did not expect, since it took await for a name.
var endsInAwait = regexp.MustCompile(`[^\w$.]await[ \t]+$`)

func (u *Unit) explain(err error) *Error {
	syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err)
	if !ok {
		return &Error{u.Start(), err.Error()}
	}
	if before := u.text.String()[:min(syntax.Offset, u.text.Len())]; endsInAwait.MatchString(before) && !strings.HasPrefix(syntax.Message, "Unexpected token") {
		return &Error{u.at(strings.LastIndex(before, "await")), "await works only inside an async function, and the script itself is not one"}
	}
	last := u.pieces[len(u.pieces)-1]
	if syntax.Offset >= last.start+len(last.Code) {
		return &Error{u.at(syntax.Offset), "it ends too early, or its brackets do not match"}
	}
	return &Error{u.at(syntax.Offset), syntax.Message}
}

// Start returns where the first piece begins.
func (u *Unit) Start() protocols.Position { return u.pieces[0].Pos }

// Innermost returns the position of the first frame of a call stack that is in this unit's files, else Start.
func (u *Unit) Innermost(stack []goja.StackFrame) protocols.Position {
	for _, frame := range stack {
		if frame.SrcName() != u.name() {
			continue
		}
		offset := u.offset(frame.Position())
		if p := u.pieceAt(offset); p.start <= offset && offset < p.start+len(p.Code) {
			return u.at(offset)
		}
		break
	}
	return u.Start()
}

// offset undoes goja's counting of lines, in which U+2028 and U+2029 end a line too.
func (u *Unit) offset(pos file.Position) int {
	lines := file.NewFile("", u.text.String(), 1)
	return sort.Search(u.text.Len(), func(offset int) bool { return lines.Position(offset).Line >= pos.Line }) + pos.Column - 1
}

func (u *Unit) pieceAt(offset int) piece {
	found := u.pieces[0]
	for _, p := range u.pieces {
		if p.start <= offset {
			found = p
		}
	}
	return found
}

// at returns the position in a file of an offset in the text, or the nearest one.
func (u *Unit) at(offset int) protocols.Position {
	p := u.pieceAt(offset)
	return PositionOf(p.Source, offset-p.start)
}

// PositionOf returns the position in its file of an offset in some code, or the nearest one.
func PositionOf(p protocols.Source, offset int) protocols.Position {
	before := p.Code[:min(max(offset, 0), len(strings.TrimRight(p.Code, " \t\r\n")))]
	pos := p.Pos
	if last := strings.LastIndexByte(before, '\n'); last >= 0 {
		pos.Line, pos.Column, before = pos.Line+strings.Count(before, "\n"), 1, before[last+1:]
	}
	pos.Column += utf8.RuneCountInString(before)
	return pos
}
