package collector

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyUnchangedReadOnlyFilesAreReleased(t *testing.T) {
	assert.Equal(t, []mapping{{0x1000, 0x2000}, {0x2000, 0x3000}}, cleanMappings(`1000-2000 r-xp 00000000 fe:00 7 /usr/bin/pollux
Rss: 4 kB
Anonymous: 0 kB
2000-3000 r--p 00001000 fe:00 7 /usr/bin/pollux
Anonymous: 0 kB
3000-4000 r--p 00002000 fe:00 7 /usr/bin/pollux
Anonymous: 4 kB
4000-5000 rw-p 00003000 fe:00 7 /usr/bin/pollux
Anonymous: 0 kB
5000-6000 r--p 00000000 00:00 0
Anonymous: 0 kB
6000-7000 r-xp 00000000 00:00 0 [vdso]
Anonymous: 0 kB
`))
}
