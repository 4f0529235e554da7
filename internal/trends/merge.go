package trends

import (
	"context"
	"iter"

	"github.com/pollux-engine/pollux/internal/trends/archive"
)

// scan visits the changes that were recorded here and elsewhere.
func (r *Recorder) scan(ctx context.Context, q Query, visit func(archive.Point) bool) error {
	if q.Elsewhere == nil {
		return r.scanOwn(ctx, q, visit)
	}
	own := func(yield func(Item, error) bool) {
		more := true
		err := r.scanOwn(ctx, q, func(p archive.Point) bool {
			more = yield(Item{Time: timeOf(p.Time), Value: p.Value, Exception: p.Exception}, nil)
			return more
		})
		if err != nil && more {
			yield(Item{}, err)
		}
	}
	return merge(append(q.Elsewhere(ctx, q), own), visit)
}

// recording is what one node has of a trend, standing on an item that has not been visited.
type recording struct {
	Item
	pull  func() (Item, error, bool)
	ended bool
}

func (r *recording) advance() (err error) {
	var more bool
	r.Item, err, more = r.pull()
	r.ended = !more
	return err
}

// merge interleaves recordings by time. A node's recording ends in a gap when the element leaves it, which a frozen
// node notes late: so a gap counts only if it comes from the node that gave the value in force.
func merge(sources []iter.Seq2[Item, error], visit func(archive.Point) bool) error {
	recordings := make([]*recording, len(sources))
	for i, source := range sources {
		pull, stop := iter.Pull2(source)
		defer stop()
		recordings[i] = &recording{pull: pull}
		if err := recordings[i].advance(); err != nil {
			return err
		}
	}
	var inForce Item
	var holder *recording
	for next := earliest(recordings); next != nil; next = earliest(recordings) {
		if !next.Value.IsEmpty() || next == holder {
			changed := next.Value != inForce.Value || next.Exception != inForce.Exception
			inForce, holder = next.Item, next
			if changed && !visit(archive.Point{Time: next.Time.UnixMilli(), Value: next.Value, Exception: next.Exception}) {
				return nil
			}
		}
		if err := next.advance(); err != nil {
			return err
		}
	}
	return nil
}

func earliest(recordings []*recording) (first *recording) {
	for _, r := range recordings {
		if !r.ended && (first == nil || r.Time.Before(first.Time)) {
			first = r
		}
	}
	return first
}
