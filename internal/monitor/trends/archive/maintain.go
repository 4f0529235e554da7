package archive

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/prometheus/tsdb"
)

// Maintain does the compaction that the database leaves undone because it measures time by its newest point and not by
// the clock. It costs nothing when there is nothing to do.
func (a *Archive) Maintain(ctx context.Context) error {
	if err := a.ensureOpen(); err != nil {
		return err
	}
	head, now := a.db.Head(), time.Now().UnixMilli()
	ahead, idle := head.MaxTime() > now+lookBack, head.NumSeries() > 0 && head.MaxTime() < now-lookBack
	if !ahead && !idle {
		return nil
	}
	if err := checkFreeSpace(a.dir, a.free, minFreeToAppend); err != nil {
		return err
	}
	if err := a.emptyHead(ctx); err != nil || !ahead { // the retention reaches only what is in blocks
		return err
	}
	if !a.opened.TryLock() { // somebody is reading, and may go on for long
		return nil
	}
	defer a.opened.Unlock()
	a.log.Warn("some trend points are dated in the future; they are kept apart from what is recorded now", "until", time.UnixMilli(head.MaxTime()).UTC())
	return a.restartHead(now)
}

// emptyHead moves all that is in memory and the write-ahead logs to blocks.
func (a *Archive) emptyHead(ctx context.Context) error {
	if err := errors.Join(a.db.Compact(ctx), a.db.CompactOOOHead(ctx)); err != nil {
		return err
	}
	if head := a.db.Head(); head.NumSeries() > 0 {
		return a.db.CompactHead(tsdb.NewRangeHead(head, head.MinTime(), head.MaxTime()))
	}
	return nil
}

// restartHead replaces an empty head that has held a point dated in the future. Such a head treats every point as out
// of order, and never truncates its log. No point is deleted, since it may be the clock that is wrong. After a crash at
// any step, the next start finishes the job.
func (a *Archive) restartHead(now int64) error {
	blocks := a.db.BlockMetas()
	if err := a.closeDB(); err != nil {
		return err
	}
	trash := filepath.Join(a.dir, "trash")
	for _, name := range []string{"chunks_head", "wbl", "wal"} { // the last one gives the others their meaning
		if err := os.RemoveAll(trash); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(a.dir, name), trash); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	err := os.RemoveAll(trash)
	for _, meta := range blocks {
		if meta.MaxTime > now {
			err = errors.Join(err, isolateBlock(filepath.Join(a.dir, meta.ULID.String()), meta))
		}
	}
	return errors.Join(err, a.openDB())
}

// isolateBlock marks a block so that the database still reads it, but neither starts its head after it nor merges it
// with unmarked blocks.
func isolateBlock(dir string, meta tsdb.BlockMeta) error {
	meta.Compaction.SetSelectedSeries()
	text, err := json.Marshal(meta)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "meta.json")
	file, err := os.Create(path + ".tmp")
	if errors.Is(err, os.ErrNotExist) { // it has been merged or has expired since it was listed
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
