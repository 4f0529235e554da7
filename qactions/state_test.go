package qactions

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStateIsBounded(t *testing.T) {
	var s State
	half := strings.Repeat("1", maxState/2)
	require.NoError(t, s.set("a", half))
	require.NoError(t, s.set("a", half), "a key's old text no longer counts")
	require.ErrorContains(t, s.set("b", half), "beyond 16 MiB")
	require.NoError(t, s.set("a", ""))
	require.NoError(t, s.set("b", half))
}
