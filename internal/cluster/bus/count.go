package bus

import (
	"context"
	"errors"
)

// Count increments the number under a key, which starts at zero, and returns the result. No two callers get the same
// number.
func (b Bucket) Count(ctx context.Context, key string) (uint32, error) {
	for {
		var count uint32
		revision, err := b.Latest(ctx, key, &count)
		if err == nil {
			_, err = b.Swap(ctx, key, count+1, revision)
		}
		if !errors.Is(err, ErrChanged) {
			return count + 1, Explain(err)
		}
	}
}
