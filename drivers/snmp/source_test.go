package snmp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/engine"
)

func TestEachCellLeadsToTheResponseThatHoldsIt(t *testing.T) {
	for _, options := range []string{"instance", "instance;multipleGetNext", "instance;multipleGetBulk:2"} {
		oddReplies := agent.Options{MaxReply: 70} // three bindings, so a reply ends in the middle of a row
		setup{markup: ports(options), values: portRows("1", "2", "3", "4", "5"), agent: oddReplies}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			assert.Len(t, r.rows(), 5)
			table := r.param("ports")
			var cells []engine.Reading
			r.element.ScanRows(table, 0, func(row engine.Row) bool {
				cells = append(cells, row.Reading(1), row.Reading(2))
				return true
			})
			for i, cell := range cells {
				chain := r.element.Stream().Exchange(cell.Seq)
				var held []string
				for _, b := range chain[len(chain)-1].Bindings {
					held = append(held, b.Name+"="+b.Value)
				}
				assert.Contains(t, held, table.Array.Columns[1+i%2].Name+"="+cell.Value.String(), options)
			}
		})
	}
}
