package api

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryRouteSaysHowAClusterServesIt(t *testing.T) {
	is := func(a, b reach) bool { return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer() }
	routes := New(Options{}).routes
	require.NotEmpty(t, routes)
	for _, r := range routes {
		require.NotNil(t, r.reach, r.id)
		assert.Equal(t, strings.Contains(r.pattern, "{element}"), is(r.reach, atOwner) || is(r.reach, anywhereByName), r.id)
	}
}
