package archive

import (
	"errors"
	"fmt"
)

// The database does not survive a full disk: a torn write to its log loses all later points at the next start, and a
// failed write of a chunk panics, on a goroutine of its own. So it only gets work while there is room to spare, which
// also keeps trends from taking the last of the disk from saved values and alarms.
const (
	minFreeToAppend = 64 << 20
	minFreeToOpen   = 8 << 20 // less, so that the retention can make room
)

// ErrNoRoom means that the disk is too full for trends.
var ErrNoRoom = errors.New("the disk that holds the trends is full")

func checkFreeSpace(dir string, free func(dir string) (uint64, error), needed uint64) error {
	available, err := free(dir)
	if err == nil && available < needed {
		return fmt.Errorf("%w: it has less than %d MiB free; free some space", ErrNoRoom, needed>>20)
	}
	return err
}
