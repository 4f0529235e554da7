package poll

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTextThatIsNoNumberIsAWarning(t *testing.T) {
	for _, asJSON := range []bool{false, true} {
		got := run(t.Context(), Options{JSON: asJSON}, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"load":"high","outlets":[{"id":"a","on":1},{"id":"b","on":"\u001bhalf"},{"id":"c","on":"half"}]}`)
		})
		assert.Equal(t, Succeeded, got.status)
		assert.Regexp(t, `^warning: load is empty: "high" is not a number.*\nwarning: on\[b\] is empty: "[^\x1b]*half" is not a number \(and 1 more in this column\)\n$`, got.stderr)
	}
}

func TestAReplyInWhichNothingIsFoundFailsThePoll(t *testing.T) {
	got := run(t.Context(), Options{}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"error":"busy"}`) })
	assert.Equal(t, Failed, got.status)
	assert.Contains(t, got.stderr, "error: extract: ")
}
