package bus

import (
	"context"
	"errors"
	"iter"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
)

// InFlight is the most requests that a node has pending when it has many to make.
const InFlight = 64

// Bucket is a key-value bucket of sealed values, which are only ever written by compare-and-set.
type Bucket struct {
	kv     jetstream.KeyValue
	stream stream
	bus    *Bus
}

// Get reads a value and returns its revision, or 0 if there is none. A replica may answer with an old value, so only a
// successful Swap on that revision proves that it was the latest.
func (b Bucket) Get(ctx context.Context, key string, into any) (revision uint64, err error) {
	entry, err := b.kv.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return entry.Revision(), b.bus.Unseal(entry.Value(), into)
}

// Latest is a slower Get that only the bucket's leader answers. Use it for a value that is acted on without a Swap. If
// into is nil, it returns only the revision.
func (b Bucket) Latest(ctx context.Context, key string, into any) (revision uint64, err error) {
	m, err := b.stream.last(ctx, key)
	if err != nil || m.Seq == 0 || into == nil {
		return m.Seq, err
	}
	return m.Seq, b.bus.Unseal(m.Data, into)
}

// Swap replaces a value if it still has the given revision, and returns the new revision. After any error but
// ErrChanged, the value may or may not have been replaced.
func (b Bucket) Swap(ctx context.Context, key string, content any, revision uint64) (uint64, error) {
	return b.kv.Update(ctx, key, b.bus.Seal(content), revision)
}

// Delete removes a key and leaves no deletion marker, unless the key has been written since the given revision.
func (b Bucket) Delete(ctx context.Context, key string, revision uint64) error {
	return b.stream.purge(ctx, key, revision+1)
}

// EachOther calls do, one at a time, for each key that has the prefix, except the keys prefix+Token(name) of the given
// names.
func (b Bucket) EachOther(ctx context.Context, prefix string, names iter.Seq[string], do func(key string) error) error {
	keys, err := b.stream.subjects(ctx, prefix+"*")
	if err != nil {
		return Explain(err)
	}
	except := map[string]bool{}
	for name := range names {
		except[Token(name)] = true
	}
	for _, key := range keys {
		if except[key[len(prefix):]] {
			continue
		}
		if err := do(key); err != nil {
			return Explain(err)
		}
	}
	return nil
}

// Watch calls seen with each of the bucket's values, and then with each new value until ctx ends. It returns once the
// existing values have been passed.
func Watch[T any](ctx context.Context, b Bucket, seen func(value T, revision uint64)) error {
	watcher, err := b.kv.WatchAll(ctx, jetstream.IgnoreDeletes())
	if err != nil {
		return err
	}
	caughtUp := make(chan struct{})
	go func() {
		for entry := range watcher.Updates() { // the channel is closed when ctx ends
			var value T
			if entry == nil {
				close(caughtUp)
			} else if b.bus.Unseal(entry.Value(), &value) == nil { // a value that does not unseal was not written by a node
				seen(value, entry.Revision())
			}
		}
	}()
	waiting, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	select {
	case <-caughtUp:
		return nil
	case <-waiting.Done():
		return waiting.Err()
	}
}

// Each calls do for all the items, many at a time, and returns the first error.
func Each[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(InFlight)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}
