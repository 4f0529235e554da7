package reader

import (
	"slices"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// Row is a row of a table. A cell that the agent does not have is the zero Value.
type Row struct {
	Instance pdu.Instance
	Cells    []pdu.Value
	Sources  []uint64 // of each cell, what Walk.Source was when it came
}

// rows joins cells on their instances.
type rows struct {
	width     int
	instances []pdu.Instance // in the order in which they came
	cells     []pdu.Value    // width for each instance
	sources   []uint64       // likewise

	// index finds an instance's row. It is made only when instances have come out of order; until then they are sorted.
	index map[pdu.Instance]int
	order []int // of the rows, once sort has found an index
}

func (r *rows) reset(width int) {
	clear(r.instances) // they are slices of datagrams, which must not be kept alive
	clear(r.cells)
	*r = rows{width: width, instances: r.instances[:0], cells: r.cells[:0], sources: r.sources[:0]}
}

// find returns the row of an instance. guess is where it is in a table without holes.
func (r *rows) find(instance pdu.Instance, guess int) (row int, found bool) {
	count := len(r.instances)
	switch {
	case guess < count && r.instances[guess] == instance:
		return guess, true
	case r.index != nil:
		row, found = r.index[instance]
		return row, found
	case count == 0 || r.instances[count-1].Compare(instance) < 0:
		return 0, false
	}
	row, found = slices.BinarySearchFunc(r.instances, instance, pdu.Instance.Compare)
	if !found {
		r.index = make(map[pdu.Instance]int, count)
		for i, known := range r.instances {
			r.index[known] = i
		}
	}
	return row, found
}

// add appends an empty row for an instance that find did not find.
func (r *rows) add(instance pdu.Instance) (row int) {
	row = len(r.instances)
	r.instances = append(r.instances, instance)
	r.cells = append(r.cells, make([]pdu.Value, r.width)...)
	r.sources = append(r.sources, make([]uint64, r.width)...)
	if r.index != nil {
		r.index[instance] = row
	}
	return row
}

func (r *rows) sort() {
	if r.index == nil || len(r.order) == len(r.instances) {
		return
	}
	r.order = make([]int, len(r.instances))
	for i := range r.order {
		r.order[i] = i
	}
	slices.SortFunc(r.order, func(a, b int) int { return r.instances[a].Compare(r.instances[b]) })
}

// at returns the row at a position in OID order.
func (r *rows) at(position int) Row {
	if r.order != nil {
		position = r.order[position]
	}
	return Row{r.instances[position], r.cells[position*r.width:][:r.width:r.width], r.sources[position*r.width:][:r.width]}
}
