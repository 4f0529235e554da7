package mibprotocol

import (
	"slices"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/internal/authoring/codegen"
)

// RecordingFile is the name under which the test looks for the recording.
const RecordingFile = "device.snmprec"

// testOutline names what a test compares: every single value, every row of a short table, and the first and the last
// row of a long one.
type testOutline struct {
	Recording      string
	Values, Tables []string
}

func newTestOutline(d *draft, recorded []reading) testOutline {
	instances := map[string][]pdu.Instance{} // by the OID of their column
	for _, r := range recorded {
		oid := r.object.OID.String()
		instances[oid] = append(instances[oid], r.instance)
	}
	outline := testOutline{Recording: RecordingFile}
	for _, s := range d.Sections {
		for _, p := range s.Params {
			switch {
			case p.Table != nil && isComparable(p.Table.Columns[0]):
				outline.addTable(p, instances)
			case !p.IsColumn && isComparable(p):
				outline.Values = append(outline.Values, p.Name)
			}
		}
	}
	return outline
}

// isComparable leaves out secrets, and rates, which one poll leaves empty.
func isComparable(p *param) bool {
	return p.Type == "read" && !p.Rate && p.ControlOptions != "password"
}

func (o *testOutline) addTable(array *param, instances map[string][]pdu.Instance) {
	var keys []pdu.Instance
	for _, column := range array.Table.Columns {
		keys = append(keys, instances[column.OID]...)
	}
	slices.SortFunc(keys, pdu.Instance.Compare)
	keys = slices.Compact(keys)
	if len(keys) <= codegen.MaxListedRows {
		o.Tables = append(o.Tables, array.Name)
		return
	}
	for _, key := range []pdu.Instance{keys[0], keys[len(keys)-1]} {
		for _, column := range array.Table.Columns[1:] {
			if isComparable(column) {
				o.Values = append(o.Values, column.Name+"["+key.String()+"]")
			}
		}
	}
}
