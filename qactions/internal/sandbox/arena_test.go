package sandbox

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestArenaValuesStayValidUntilRelease(t *testing.T) {
	var a arena[int]
	var added []*int
	for i := range 2*arenaBlock + 1 {
		added = append(added, a.add(i))
	}
	for i, v := range added {
		require.Equal(t, i, *v)
	}

	a.release()
	last := added[len(added)-1]
	require.Zero(t, *last, "a released value must not keep a document alive")
	require.Same(t, last, a.add(7), "the latest block is reused")
}
