package trends

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/trends/archive"
	"github.com/pollux-engine/pollux/protocols/value"
)

// recorded reads items such as "1=a 5=", of which the second is a gap.
func recorded(text string) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for word := range strings.FieldsSeq(text) {
			item := Item{Time: timeOf(int64(word[0] - '0'))}
			if word[2:] != "" {
				item.Value = value.Text(word[2:])
			}
			if !yield(item, nil) {
				return
			}
		}
	}
}

func TestRecordingsOfSeveralNodesAreMerged(t *testing.T) {
	for name, c := range map[string]struct{ a, b, want string }{
		"a move leaves its gap":            {"1=x 2=", "3=x 4=y", "1=x 2= 3=x 4=y"},
		"there and back":                   {"1=x 2= 5=z", "3=y 4=", "1=x 2= 3=y 4= 5=z"},
		"a frozen node ends its part late": {"1=x 4=", "2=x 3=y 5=z", "1=x 3=y 5=z"},
		"a node that never had it":         {"", "1=x", "1=x"},
	} {
		var got []string
		require.NoError(t, merge([]iter.Seq2[Item, error]{recorded(c.a), recorded(c.b)}, func(p archive.Point) bool {
			got = append(got, fmt.Sprint(p.Time, "=", p.Value.String()))
			return true
		}))
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func TestARecordingThatBreaksOffFailsTheMerge(t *testing.T) {
	broken := errors.New("broken")
	failing := func(yield func(Item, error) bool) { yield(Item{}, broken) }
	assert.ErrorIs(t, merge([]iter.Seq2[Item, error]{recorded("1=x"), failing}, func(archive.Point) bool { return true }), broken)
}
