package archive

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// record adds a point each half hour, with the maintenance that a writer does, and returns them.
func (f *fixture) record(s *Series, hours int) (points []Point) {
	for range 2 * hours {
		time.Sleep(30 * time.Minute)
		points = append(points, at(now(), now()))
		f.add(s, points[len(points)-1])
		require.NoError(f.tb, f.Maintain(f.tb.Context()))
	}
	return points
}

func TestAPointInTheFutureDoesNotStopTheLogsTruncation(t *testing.T) {
	for name, repair := range map[string]func(*fixture){"running": func(*fixture) {}, "at a start": (*fixture).reopen} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, series, other := open(t, t.TempDir()), NewSeries(level), ID{Element: "other"}
				points, future := f.record(series, 1), at(now()+365*day, 7)
				f.add(NewSeries(other), future)
				time.Sleep(5 * time.Minute) // in which the database moves on to that time
				repair(f)
				later := f.record(series, 12)

				assert.Equal(t, points, f.read(level, 0, points[len(points)-1].Time))
				assert.Equal(t, later, f.read(level, later[0].Time, now()))
				assert.Equal(t, []Point{future}, f.read(other, future.Time, future.Time))
				assert.Equal(t, now(), f.db.Head().MaxTime())
				assert.Less(t, now()-f.db.Head().MinTime(), 4*hour)
				checkpoints, err := filepath.Glob(filepath.Join(f.dir, "wal", "checkpoint.*"))
				require.NoError(t, err)
				assert.NotEmpty(t, checkpoints)
				assert.NoFileExists(t, filepath.Join(f.dir, "wal", "00000000"))
			})
		})
	}
}

func TestNothingIsLostWhenTheClockReachesAPointThatWasInTheFuture(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, series := open(t, t.TempDir()), NewSeries(level)
		f.add(NewSeries(ID{Element: "other"}), at(now()+5*hour, 1), at(now()+9*hour, 2))
		var want, got []Point
		for range 6 {
			want = append(want, f.record(series, 2)...)
			f.reopen()
		}
		for _, p := range f.read(level, 0, now()) {
			if !p.Value.IsEmpty() {
				got = append(got, p)
			}
		}
		assert.Equal(t, want, got)
	})
}

func TestAnOutageIsAGapDespiteAPointInTheFuture(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, t.TempDir())
		f.add(NewSeries(ID{Element: "other"}), at(now()+365*day, 1))
		points := f.record(NewSeries(level), 1)
		require.NoError(t, f.Close())
		time.Sleep(24 * time.Hour)
		f.open()
		assert.Equal(t, append(points, Point{Time: points[1].Time + 1}), f.read(level, 0, now()))
	})
}

func TestTheRetentionCountsFromTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, t.TempDir())
		points := f.record(NewSeries(level), 5)
		require.NoError(t, f.Close())
		time.Sleep(31 * 24 * time.Hour)
		f.open()
		time.Sleep(steadyAfter - 2*time.Minute)
		assert.Equal(t, points, f.read(level, 0, points[len(points)-1].Time), "a wrong date can still be put right")
		time.Sleep(5 * time.Minute)
		assert.Empty(t, f.read(level, 0, now()))
	})
}

func TestAnArchiveThatCannotBeOpenedAgainIsTriedAgain(t *testing.T) {
	f, series, t0 := open(t, t.TempDir()), NewSeries(level), now()
	f.add(series, at(t0, 1))
	require.NoError(t, f.closeDB())
	obstacle := filepath.Join(f.dir, "chunks_head")
	require.NoError(t, os.RemoveAll(obstacle))
	require.NoError(t, os.WriteFile(obstacle, nil, 0o600))
	rest, err := f.Append([]Sample{{Series: series, Point: at(t0+1, 2)}})
	require.Error(t, err)
	require.Error(t, f.Scan(t.Context(), level, t0, t0, nil))

	require.NoError(t, os.Remove(obstacle))
	_, err = f.Append(rest)
	require.NoError(t, err)
	assert.Equal(t, []Point{at(t0, 1), at(t0+1, 2)}, f.read(level, t0, t0+1))
}
