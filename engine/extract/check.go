package extract

import (
	"fmt"

	"github.com/pollux-engine/pollux/protocols"
)

// Check reports the paths that do not compile, those that are probably mistakes, and columns that cannot be read
// from their table's rows.
func Check(p *protocols.Protocol) (findings protocols.Findings) {
	for _, param := range p.Params {
		findings = append(findings, checkParam(param)...)
	}
	return findings
}

func checkParam(param *protocols.Param) (findings protocols.Findings) {
	e := param.Extract
	if e == nil {
		return nil
	}
	report := func(severity protocols.Severity, code, message, remedy string) {
		findings = append(findings, protocols.Finding{Position: e.Pos, Severity: severity, Code: code, Message: message, Remedy: remedy})
	}
	language := formatOf(e.Format)
	for _, path := range e.Paths {
		doubts, err := language.check(path, param)
		if err != nil {
			report(protocols.Error, "bad-path", fmt.Sprintf(`the %s path "%s" cannot be used: %v`, e.Format, path, err), language.remedy())
		}
		for _, doubt := range doubts {
			report(protocols.Warning, "doubtful-path", fmt.Sprintf(`in the %s path "%s", %s`, e.Format, path, doubt.Message), doubt.Remedy)
		}
	}
	if param.Array != nil && len(e.Paths) > 1 {
		report(protocols.Error, "bad-path", "a table's rows are selected by one path", "move join to the Extract of a column")
	}
	if rows := tableExtract(param); rows != nil && e.Format != rows.Format && e.Format != protocols.Regex {
		report(protocols.Error, "column-format", fmt.Sprintf("column %d has a %s path, but its table's rows come from %s", param.ID, e.Format, rows.Format),
			fmt.Sprintf("use %s, or a regex on the row's text", rows.Format))
	}
	return findings
}

// tableExtract returns the Extract that selects the rows from which a column is read, or nil.
func tableExtract(column *protocols.Param) *protocols.Extract {
	if column.Table == nil || !readsRow(column) {
		return nil
	}
	return column.Table.Extract
}
