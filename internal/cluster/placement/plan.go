package placement

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Unit is a set of elements that must run on one node, because they share endpoints, directly or through each other.
type Unit struct {
	Elements  []string
	Endpoints []string

	key  string // what is hashed; it does not change with DNS answers, nor when most elements come and go
	node string
}

// Plan says which node runs each element.
type Plan struct {
	Own   []*Unit           // the units of the node that made the plan
	nodes map[string]string // by element
}

// Node returns where an element belongs, which is "" if it is unplaced, and whether any roster has it.
func (p *Plan) Node(element string) (node string, known bool) {
	node, known = p.nodes[element]
	return node, known
}

// Elements returns the names of all elements that any roster has.
func (p *Plan) Elements() iter.Seq[string] { return maps.Keys(p.nodes) }

// Unplaced returns, in order, the elements whose endpoint goes to a node that does not have them in its roster.
func (p *Plan) Unplaced() (names []string) {
	for name, node := range p.nodes {
		if node == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Make places the elements of the rosters, which are keyed by digest, on nodes. A unit goes to a node whose roster has
// the most of its elements. Among those nodes, a draining one comes last, and rendezvous hashing decides. So a node
// that joins or leaves moves only its own share.
func Make(self string, nodes []Node, rosters map[string]Roster) *Plan {
	units, unitOf := group(rosters)
	counts := make(map[string]map[*Unit]int, len(rosters))
	for _, node := range nodes {
		if counts[node.Roster] == nil {
			counts[node.Roster] = map[*Unit]int{}
			for _, entry := range rosters[node.Roster] {
				counts[node.Roster][unitOf[entry.Name]]++
			}
		}
	}
	plan := &Plan{nodes: make(map[string]string, len(unitOf))}
	for name := range unitOf {
		plan.nodes[name] = ""
	}
	for _, unit := range units {
		unit.node = unit.choose(nodes, counts)
		if unit.node == self {
			plan.Own = append(plan.Own, unit)
		}
	}
	plan.assign(nodes, rosters, unitOf)
	return plan
}

func (u *Unit) choose(nodes []Node, counts map[string]map[*Unit]int) (chosen string) {
	most, best := 0, uint64(0)
	for _, node := range nodes {
		count, score := counts[node.Roster][u], xxhash.Sum64String(u.key+"\x00"+node.Name)>>1
		if !node.Draining {
			score |= 1 << 63
		}
		if count > 0 && cmp.Or(cmp.Compare(count, most), cmp.Compare(score, best)) > 0 {
			chosen, most, best = node.Name, count, score
		}
	}
	return chosen
}

// assign gives each unit the elements that its node has in its roster.
func (p *Plan) assign(nodes []Node, rosters map[string]Roster, unitOf map[string]*Unit) {
	rosterOf := map[string]string{}
	for _, node := range nodes {
		rosterOf[node.Name] = node.Roster
	}
	for digest, roster := range rosters {
		for _, entry := range roster {
			if unit := unitOf[entry.Name]; unit.node != "" && rosterOf[unit.node] == digest {
				unit.Elements, p.nodes[entry.Name] = append(unit.Elements, entry.Name), unit.node
			}
		}
	}
}

// group returns the units, without their elements, and the unit of each element.
func group(rosters map[string]Roster) (units []*Unit, unitOf map[string]*Unit) {
	sets, user := forest{}, map[string]string{} // user holds one element for each endpoint
	for roster := range maps.Values(rosters) {
		for _, entry := range roster {
			for _, endpoint := range entry.Endpoints {
				user[endpoint] = cmp.Or(user[endpoint], entry.Name)
				sets.join(entry.Name, user[endpoint])
			}
		}
	}
	unitOf = map[string]*Unit{}
	for roster := range maps.Values(rosters) {
		for _, entry := range roster {
			root, key := sets.root(entry.Name), cmp.Or(entry.Address, "~"+entry.Name)
			if unitOf[root] == nil {
				unitOf[root] = &Unit{key: key}
				units = append(units, unitOf[root])
			}
			unitOf[entry.Name], unitOf[root].key = unitOf[root], min(unitOf[root].key, key)
		}
	}
	for endpoint, element := range user {
		unitOf[element].Endpoints = append(unitOf[element].Endpoints, endpoint)
	}
	return units, unitOf
}

// forest holds disjoint sets of names. A name without a parent is a root.
type forest map[string]string

func (f forest) root(name string) string {
	root := name
	for f[root] != "" {
		root = f[root]
	}
	for name != root {
		parent := f[name]
		f[name], name = root, parent
	}
	return root
}

func (f forest) join(a, b string) {
	a, b = f.root(a), f.root(b)
	if a != b {
		f[a] = b
	}
}
