// Package archive keeps trends on disk, in Prometheus's time-series database. That holds only floats with
// distinct millisecond times, so this package adds exact values of every kind, gaps, and order when the clock has none.
package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/tsdb"
	"github.com/prometheus/prometheus/util/compression"

	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Renewal is how often a writer must repeat a value that does not change. It bounds the search for the value
// in force at some time, and keeps that value from falling to the retention.
const Renewal = 2 * time.Hour

// HeldInMemory is about how long the database keeps a series in memory after its last point.
const HeldInMemory = 3 * time.Hour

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
	Key     string      // the row; "" for a scalar
	Row     store.RowID // if not zero, it names the row instead, whose key is a secret

	Incarnation string // tells the element from earlier ones of its name
	Generation  int    // tells the parameter from those that had its id before
}

func (id ID) name() string {
	name := fmt.Sprintf("%s/%d/%s", url.PathEscape(id.Element), id.Param, cmp.Or(id.Row, store.RowOf(id.Key)))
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
	dir    string
	expiry expiry
	log    *slog.Logger
	free   func(dir string) (uint64, error)

	opened sync.RWMutex // held by readers, and for writing while db is replaced
	db     *tsdb.DB     // nil after Maintain has failed to open it again

	floor  int64 // the earliest time for a new series: an earlier series of its trend may have reached it
	alive  int64 // the last time in the series of that name
	warned int64 // when a step of the clock was last logged
}

// Open opens the folder, creating it if needed. The caller must ensure that no other process opens it. retention is
// called from time to time for how long points are kept.
func Open(dir string, retention func() time.Duration, log *slog.Logger) (*Archive, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := checkFreeSpace(dir, freeBytes, minFreeToOpen); err != nil {
		return nil, err
	}
	a := &Archive{dir: dir, expiry: expiry{retention, time.Now()}, log: log, free: freeBytes}
	if err := a.openDB(); err != nil {
		return nil, err
	}
	if err := a.Maintain(context.Background()); err != nil {
		log.Warn("trends cannot be compacted", "error", err)
	}
	if err := a.markOutage(); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the trends in %s: %w", dir, err), a.Close())
	}
	return a, nil
}

// openDB and closeDB need opened, once there can be readers.
func (a *Archive) openDB() (err error) {
	options := tsdb.DefaultOptions()
	options.NoLockfile = true
	options.WALCompression = compression.Snappy
	options.MaxBlockDuration = (18 * time.Hour).Milliseconds()
	options.OutOfOrderTimeWindow = math.MaxInt64 / 4 // a clock may step back by any amount
	options.StripeSize, options.HeadChunksWriteBufferSize = 1<<10, 256<<10
	options.BlocksToDelete = a.expiry.expired
	if a.db, err = tsdb.Open(a.dir, slog.New(warnings{a.log.Handler()}), nil, options, nil); err != nil {
		return fmt.Errorf("opening the trends in %s: %w", a.dir, err)
	}
	return nil
}

func (a *Archive) closeDB() error {
	db := a.db
	a.db = nil
	if db == nil {
		return nil
	}
	return db.Close()
}

// ensureOpen reopens the database if Maintain failed to.
func (a *Archive) ensureOpen() error {
	if a.db != nil {
		return nil
	}
	a.opened.Lock()
	defer a.opened.Unlock()
	return a.openDB()
}

// markOutage records a gap from where the last run ended, however it ended.
func (a *Archive) markOutage() error {
	if err := a.ensureOpen(); err != nil {
		return err
	}
	limit := time.Now().UnixMilli() + maxLead
	end := max(min(max(a.db.Head().MaxTime(), a.db.Head().MaxOOOTime()), limit), newestUntil(a.db.Blocks(), limit))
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

// Close puts everything on disk.
func (a *Archive) Close() error { return a.closeDB() }

func matcher(name string) *labels.Matcher {
	return labels.MustNewMatcher(labels.MatchEqual, trendLabel, name)
}

// warnings is a log handler that drops the database's routine messages.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

func (w warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{w.Handler.WithAttrs(attrs)}
}
