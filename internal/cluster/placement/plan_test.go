package placement

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
)

func fleetOf(size int) map[string]Roster {
	roster := make(Roster, size)
	for i := range roster {
		address := fmt.Sprintf("192.0.2.%d:%d", i%250, 1+i/250)
		roster[i] = Entry{fmt.Sprint("e", i), address, []string{address}}
	}
	return map[string]Roster{"same": roster}
}

func nodesOf(count int) (nodes []Node) {
	for i := range count {
		nodes = append(nodes, Node{Name: fmt.Sprint("n", i), Roster: "same"})
	}
	return nodes
}

func TestWorkSpreadsEvenlyAndANewNodeTakesOnlyItsShare(t *testing.T) {
	const size = 20_000
	rosters := fleetOf(size)
	before, after, counts := Make("", nodesOf(4), rosters), Make("", nodesOf(5), rosters), map[string]int{}
	for name, node := range after.nodes {
		counts[node]++
		require.Contains(t, []string{before.nodes[name], "n4"}, node)
	}
	require.Len(t, counts, 5)
	for _, count := range counts {
		assert.InEpsilon(t, size/5, count, 0.05)
	}
	draining := nodesOf(5)
	draining[4].Draining = true
	assert.Equal(t, before.nodes, Make("", draining, rosters).nodes)
	assert.Len(t, Make("n4", draining[4:], rosters).Own, size, "a draining node is the last resort")
}

func drawRoster(t *rapid.T) (roster Roster) {
	for i := range 8 {
		if rapid.Bool().Draw(t, "has") {
			endpoints := rapid.SliceOfN(rapid.StringMatching(`[p-z]`), 0, 2).Draw(t, "endpoints")
			roster = append(roster, Entry{fmt.Sprint("e", i), slices.Concat(endpoints, []string{""})[0], endpoints})
		}
	}
	return roster
}

func TestNodesWithAnyFilesNeverWantTheSameThing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes, rosters := nodesOf(3), map[string]Roster{}
		for i := range nodes {
			roster := drawRoster(t)
			nodes[i].Roster, nodes[i].Draining = roster.Digest(), rapid.Bool().Draw(t, "draining")
			rosters[nodes[i].Roster] = roster
		}
		wantedBy, unplaced := map[string]string{}, Make("", nodes, rosters).Unplaced()
		for _, node := range nodes {
			for _, unit := range Make(node.Name, nodes, rosters).Own {
				for _, thing := range slices.Concat(unit.Elements, unit.Endpoints) {
					require.NotContains(t, wantedBy, thing)
					wantedBy[thing] = node.Name
				}
			}
		}
		for _, node := range nodes {
			for _, entry := range rosters[node.Roster] {
				require.Equal(t, wantedBy[entry.Name] == "", slices.Contains(unplaced, entry.Name), "it runs, or is reported")
				for _, endpoint := range entry.Endpoints {
					require.Contains(t, []string{"", wantedBy[endpoint]}, wantedBy[entry.Name], "it runs where its endpoints are")
				}
			}
		}
	})
}

func BenchmarkMake(b *testing.B) {
	for _, size := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(size, " elements on 10 nodes"), func(b *testing.B) {
			rosters := fleetOf(size)
			b.ReportAllocs()
			for b.Loop() {
				Make("n0", nodesOf(10), rosters)
			}
		})
	}
}
