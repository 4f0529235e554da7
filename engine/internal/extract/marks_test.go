package extract

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/protocols"
)

func TestAPointBeforeThreeDigitsHasTwoMeaningsBesideDecimalCommas(t *testing.T) {
	table := tablePlan(t, protocols.CSV, "rows", "a", "b")
	columns := table.tables[0].param.Array.Columns
	for _, column := range columns {
		column.Numeric, column.Display.Units = true, "W"
	}
	for _, records := range []string{"1,5;1.200", "1.200 W;7\n1.300,75 W;8"} {
		assert.ErrorContains(t, table.Read("a;b\n" + records).Tables[0].Err, `"1.200" for  could have a decimal point or, beside "1`, records)
	}
	for _, records := range []string{"1;1.200", "1,5;0.200", "1,5;1.200\n2.5;1", "1,300;1.200", "a,b;1.200"} {
		assert.NoError(t, table.Read("a;b\n" + records).Tables[0].Err, records)
	}
	columns[1].Extract.Decimal = '.'
	assert.NoError(t, table.Read("a;b\n1,5;1.200").Tables[0].Err)

	fields := fieldsPlan(t, protocols.JSON, "a", "b")
	fields.fields[0].Numeric, fields.fields[1].Numeric = true, true
	got := fields.Read(`{"a": "1,5", "b": "1.200"}`).Fields
	assert.NoError(t, got[0].Err)
	assert.Error(t, got[1].Err)
	assert.NoError(t, fields.Read(`{"a": "1,5", "b": 1.200}`).Fields[1].Err)
}
