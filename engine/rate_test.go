package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestARateCarriesAcrossAWrapButNotAReset(t *testing.T) {
	for _, c := range [][3]string{
		{`wrap="32"`, "4294967196 100 200", "null 20 10"},
		{`wrap="32"`, "4294967196 0 100", "null 10 10"},
		{`wrap="32"`, "2147483548 -2147483548 -2147483448", "null 20 10"},
		{`wrap="32"`, "1000000 50 150", "null null 10"},
		{`wrap="32"`, "3000000000 0 3000000200 3000000300", "null null null 10"},
		{`wrap="32"`, "8589934492 100", "null null"},
		{`wrap="32" over="15000"`, "4294967196 100 300", "null null 20"},
		{`wrap="64"`, "18446744073709551516 100", "null 20"},
		{``, "4294967196 100", "null null"},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			e := r.add(load(t, polled(hourly), number(30, "rate", `<Extract from="20" json="@this" rate="true" `+c[0]+`/>`)))
			e.Pause()
			var got []string
			for reading := range strings.FieldsSeq(c[1]) {
				d.always(ok(reading))
				pass(10 * time.Second)
				e.poll()
				got = append(got, e.get("rate"))
			}
			assert.Equal(t, c[2], strings.Join(got, " "), c)
		})
	}
}
