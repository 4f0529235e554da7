package scaffold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/internal/authoring/scaffold/survey"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/library"
)

const (
	replyName = "reply" // of parameter 1
	testFile  = "protocol.test.yaml"
	firstPage = "General"
)

// draft is a protocol as the templates need it.
type draft struct {
	request
	Name   string
	Format protocols.Format
	Lines  bool
	Expect string
	Pages  []string
	Fields []field
	Tables []table

	masker *mask.Masker // masks the same values as the engine will
}

type field struct {
	*survey.Field
	ID          int
	Page        string // empty for a column
	Row, Column int
}

type table struct {
	*survey.Table
	ID      int
	From    int // the parameter that its Extract reads
	Format  protocols.Format
	Columns []field
}

func (f field) IsSecret() bool  { return f.Type == survey.Secret }
func (f field) IsBoolean() bool { return f.Type == survey.Boolean }
func (f field) IsNumeric() bool { return f.Type == survey.Number || f.IsBoolean() }

// KeySeparator returns what joins the fields of a key.
func (field) KeySeparator() string { return survey.KeySeparator }

// Scripted reports whether some table needs the script.
func (d draft) Scripted() bool {
	return slices.ContainsFunc(d.Tables, func(t table) bool { return t.Script != "" })
}

// ScriptExpect returns Expect as a regular expression of JavaScript.
func (d draft) ScriptExpect() string {
	pattern, folded := strings.CutPrefix(d.Expect, "(?i)")
	pattern = "/" + strings.ReplaceAll(pattern, "/", `\/`) + "/"
	if folded {
		pattern += "i"
	}
	return pattern
}

// ReplyFile names the saved reply.
func (d draft) ReplyFile() string {
	extensions := map[protocols.Format]string{protocols.JSON: ".json", protocols.XPath: ".xml", protocols.HTML: ".html", protocols.CSV: ".csv"}
	return replyName + cmp.Or(extensions[d.Format], ".txt")
}

// newDraft numbers the parameters, and places them on pages.
func newDraft(name string, at request, s *survey.Survey) draft {
	d := draft{request: at, Name: name, Format: s.Format, Lines: s.Lines, Expect: s.Expect}
	id, height := codegen.NextID(1+len(at.Secrets), codegen.ValueIDs), codegen.PageHeight(len(s.Fields))
	for i, f := range s.Fields {
		d.Fields, d.Pages = append(d.Fields, field{Field: f, ID: id, Page: firstPage, Row: i % height, Column: i / height}), []string{firstPage}
		id++
	}
	for _, found := range s.Tables {
		id = codegen.NextID(id, codegen.TableIDs)
		t := table{Table: found, ID: id, From: 1, Format: s.Format}
		for _, column := range found.Columns {
			id++
			t.Columns = append(t.Columns, field{Field: column, ID: id})
		}
		if t.Source != "" {
			id++
			t.From, t.Format = id, protocols.JSON
		}
		d.Tables = append(d.Tables, t)
		if !slices.Contains(d.Pages, t.Label) {
			d.Pages = append(d.Pages, t.Label)
		}
	}
	d.masker = secretsOf(s).Masker()
	return d
}

// files returns the protocol, its script if it needs one, and its test with the reply.
func (d draft) files(reply string) ([]file, error) {
	parts := [][2]string{{library.File, "protocol.xml.tmpl"}, {testFile, "test.yaml.tmpl"}}
	if d.Scripted() {
		parts = append(parts, [2]string{"QAction_1.js", "tables.js.tmpl"})
	}
	var files []file
	for _, part := range parts {
		content, err := codegen.Render(templates, part[1], d)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: part[0], content: content})
	}
	return append(files, file{name: d.ReplyFile(), content: []byte(reply)}), nil
}
