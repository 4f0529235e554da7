package mask

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
)

func TestAHeldSecretIsMaskedUntilItsLastRelease(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s Secrets
		holders := map[string]int{}
		for _, secret := range rapid.SliceOfN(rapid.StringMatching(`sk_live_[ab]{0,5}`), 1, 80).Draw(t, "secrets") {
			if holders[secret] > 0 && rapid.Bool().Draw(t, "release") {
				holders[secret]--
				s.Release(secret)
			} else {
				holders[secret]++
				s.Hold(secret)
			}
			s.Trim(0)
			for secret, count := range holders {
				if count > 0 {
					assert.Equal(t, "(***)", s.Masker().Copies("("+secret+")"))
				}
			}
		}
	})
}

func TestReleasedSecretsAreForgotten(t *testing.T) {
	var s Secrets
	for i := range 1000 {
		s.Hold(fmt.Sprintf("rotating-%04d", i))
		s.Release(fmt.Sprintf("rotating-%04d", i-10))
		s.Trim(1 << 10)
		s.Masker()
	}
	assert.Less(t, len(s.All()), 30)
	assert.Equal(t, "rotating-0500 ***", s.Masker().Copies("rotating-0500 rotating-0990"))
}

// BenchmarkASecretForEachRow masks a copy after each new secret. The time for each row should hardly grow.
func BenchmarkASecretForEachRow(b *testing.B) {
	for _, rows := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				var s Secrets
				for i := range rows {
					secret := fmt.Sprintf("sk_live_%016x", i*2654435761)
					s.Hold(secret)
					s.Masker().Copies("rtmp://cdn/live/" + secret)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
