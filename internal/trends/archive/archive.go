// Package archive keeps trends on disk, in Prometheus's time-series database. That holds only floats with
// distinct millisecond times, so this package adds exact values of every kind, gaps, and order when the clock has none.
package archive

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/url"
	"os"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/tsdb"
	"github.com/prometheus/prometheus/util/compression"

	"github.com/pollux-engine/pollux/internal/store"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Renewal is how often a writer must repeat a value that does not change. It bounds the search for the value
// in force at some time, and keeps that value from falling to the retention.
const Renewal = 2 * time.Hour

const (
	lookBack = int64((Renewal + time.Hour) / time.Millisecond)

	// Two series belong to no parameter. One says until when Pollux was recording, and the other
	// where it stopped, which is a gap in every trend.
	aliveName  = "alive"
	outageName = "outage"
)

// ID names a trend.
type ID struct {
	Element string
	Param   int
	Key     string // the row; "" for a scalar

	Incarnation string // tells the element from earlier ones of its name
	Generation  int    // tells the parameter from those that had its id before
}

func (id ID) name() string {
	name := fmt.Sprintf("%s/%d/%s", url.PathEscape(id.Element), id.Param, store.RowOf(id.Key))
	if id.Incarnation == "" && id.Generation == 0 {
		return name
	}
	return fmt.Sprintf("%s/%s/%d", name, id.Incarnation, id.Generation)
}

// Point is a value and when it came into force. An empty value starts a gap.
type Point struct {
	Time      int64 // Unix milliseconds
	Value     value.Value
	Exception bool // the value stands for one of the parameter's exceptions
}

// Archive is an open folder of trends. Scan is safe for concurrent use; the other methods need one caller at a time.
type Archive struct {
	db   *tsdb.DB
	log  *slog.Logger
	free func(dir string) (uint64, error)

	floor  int64 // a series that starts now comes after this, which its trend's earlier series may have reached
	alive  int64 // the last time in the series of that name
	warned int64 // when a step of the clock was last logged
}

// Open opens the folder, making it if need be. The caller sees to it that no other process does.
// retention is asked from time to time how long points are kept.
func Open(dir string, retention func() time.Duration, log *slog.Logger) (*Archive, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := needRoom(dir, freeBytes, roomToOpen); err != nil {
		return nil, err
	}
	options := tsdb.DefaultOptions()
	options.NoLockfile = true
	options.WALCompression = compression.Snappy
	options.MaxBlockDuration = (18 * time.Hour).Milliseconds()
	options.OutOfOrderTimeWindow = math.MaxInt64 / 4 // a clock may step back by any amount
	options.StripeSize, options.HeadChunksWriteBufferSize = 1<<10, 256<<10
	options.BlocksToDelete = func(blocks []*tsdb.Block) map[ulid.ULID]struct{} { return expired(blocks, retention()) }
	db, err := tsdb.Open(dir, slog.New(warnings{log.Handler()}), nil, options, nil)
	if err != nil {
		return nil, fmt.Errorf("opening the trends in %s: %w", dir, err)
	}
	a := &Archive{db: db, log: log, free: freeBytes}
	if err := a.markOutage(); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the trends in %s: %w", dir, err), db.Close())
	}
	return a, nil
}

// expired measures age from the clock or from the newest block, whichever is earlier,
// so that neither a clock that is ahead nor a block written under one deletes everything.
func expired(blocks []*tsdb.Block, retention time.Duration) map[ulid.ULID]struct{} {
	doomed := map[ulid.ULID]struct{}{}
	oldest := min(time.Now().UnixMilli(), newest(blocks)) - retention.Milliseconds()
	for _, block := range blocks {
		if meta := block.Meta(); meta.Compaction.Deletable || meta.MaxTime <= oldest {
			doomed[meta.ULID] = struct{}{}
		}
	}
	return doomed
}

func newest(blocks []*tsdb.Block) (t int64) {
	for _, block := range blocks {
		t = max(t, block.MaxTime())
	}
	return t
}

// markOutage records a gap from where the last run ended, however it ended.
func (a *Archive) markOutage() error {
	end := min(max(a.db.Head().MaxTime(), newest(a.db.Blocks())), time.Now().UnixMilli()+maxLead)
	err := a.scanStored(context.Background(), []string{aliveName}, end-lookBack, end, func(p Point) bool {
		a.alive = p.Time
		return true
	})
	if err != nil || a.alive == 0 {
		return err
	}
	a.floor = a.alive + 1
	appender := a.db.Appender(context.Background())
	if _, err := appender.Append(0, partLabels(outageName, formPart), a.floor, form(Point{})); err != nil {
		return errors.Join(err, appender.Rollback())
	}
	return appender.Commit()
}

// Tidy does the upkeep that the database leaves undone while it holds points from the future: without it, all that
// is recorded after a clock has been put back by more than a few hours would stay in the write-ahead log.
func (a *Archive) Tidy(ctx context.Context) error {
	if a.db.Head().MaxTime() <= time.Now().UnixMilli()+maxLead {
		return nil
	}
	if err := needRoom(a.db.Dir(), a.free, roomToAppend); err != nil {
		return err
	}
	return a.db.CompactOOOHead(ctx)
}

// Close puts everything on disk.
func (a *Archive) Close() error { return a.db.Close() }

func matcher(name string) *labels.Matcher {
	return labels.MustNewMatcher(labels.MatchEqual, trendLabel, name)
}

// warnings leaves out the database's account of its routine work.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

func (w warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{w.Handler.WithAttrs(attrs)}
}
