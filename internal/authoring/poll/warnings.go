package poll

import (
	"fmt"
	"slices"

	"github.com/pollux-engine/pollux/engine"
)

// Warnings says which numbers are empty because their text is no number: one line for each parameter or column.
func (s Snapshot) Warnings() (warnings []string) {
	for _, reading := range s.Scalars {
		if reading.Reason != "" {
			warnings = append(warnings, nameOf(reading.Param)+" is empty: "+reading.Reason)
		}
	}
	for _, table := range s.Tables {
		for i, column := range table.Param.Array.Columns {
			rows := slices.DeleteFunc(slices.Clone(table.Rows), func(row []engine.Reading) bool { return row[i].Reason == "" })
			if len(rows) == 0 {
				continue
			}
			warning := fmt.Sprintf("%s[%s] is empty: %s", nameOf(column), rows[0][table.Param.Array.Key].Value, rows[0][i].Reason)
			if len(rows) > 1 {
				warning += fmt.Sprintf(" (and %d more in this column)", len(rows)-1)
			}
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
