package trends

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRowMatchesTheDisplayKeyToo(t *testing.T) {
	run(t, withRules(`{parameter: errors, row: "spare*", trending: false}`), func(t *testing.T, r rig) {
		for errors, name := range []string{"spare", "uplink", "uplink", "spare", "spare"} {
			r.Answer(`{"ports": [{"id": "a", "errors": %d, "name": %q}]}`, errors, name)
		}
		assert.Equal(t, "1 2 gap", r.trend("errors", "a"))
	})
}
