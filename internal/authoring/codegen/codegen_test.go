package codegen

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWords(t *testing.T) {
	assert.Equal(t, []string{"if", "HC", "In", "Octets"}, Words("ifHCInOctets"))
	assert.Equal(t, []string{"peer", "IPv6", "CPUs", "état"}, Words("peerIPv6-CPUs_état"))
}

func TestUniqueNamesDifferInMoreThanLetterCase(t *testing.T) {
	names := Names{}
	var got []string
	for _, name := range []string{"fan", "fan2", "Fan", "fan", "fan2"} {
		got = append(got, names.Unique(name, ""))
	}
	assert.Equal(t, []string{"fan", "fan2", "Fan3", "fan4", "fan22"}, got)
}
