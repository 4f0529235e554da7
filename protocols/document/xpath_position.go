package document

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

// siblingCount is how XPath 1.0 says a row's position, as in count(preceding-sibling::port) + 1.
// Counting anew for each row of a table would take quadratic time.
type siblingCount struct {
	origin xmlOrigin // leads to the element whose siblings count
	name   string
	plus   int
}

var siblingCountText = regexp.MustCompile(`^count\(((?:\.\./)*)preceding-sibling::(` + plainName + `)\)(?: *\+ *(\d{1,9}))?$`)

// parseSiblingCount returns nil for any other expression.
func parseSiblingCount(text string) *siblingCount {
	match := siblingCountText.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	c := &siblingCount{origin: xmlOrigin{up: strings.Count(match[1], "../")}, name: match[2]}
	c.plus, _ = strconv.Atoi(match[3]) // 0 without one
	return c
}

// from gives the count if it starts at an element of the name that it counts.
func (c *siblingCount) from(n XMLNode) (count value.Value, ok bool) {
	d, index := n.doc, c.origin.start(n)
	if index == notFound || d.entries[index].kind != elementNode || d.name(&d.entries[index]) != c.name {
		return value.Value{}, false
	}
	if len(d.positions) == 0 {
		d.positions = unfound(d.positions, len(d.entries))
	}
	if d.positions[index] == notFound {
		d.numberChildren(d.entries[index].parent)
	}
	return value.Float(float64(int(d.positions[index]) + c.plus)), true
}

// numberChildren gives each element in a node its position among those of its name, from 0.
func (d *XML) numberChildren(parent int32) {
	counts := map[string]int32{}
	for i := parent + 1; i < d.entries[parent].next; i = d.entries[i].next {
		if e := &d.entries[i]; e.kind == elementNode {
			d.positions[i] = counts[d.name(e)]
			counts[d.name(e)]++
		}
	}
}
