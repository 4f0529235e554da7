package archive

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb"
)

const (
	// maxLead is the largest step back of the clock that is bridged by dating points ahead of it, which keeps their
	// order. After a larger one the clock was probably wrong before, and points get its new time.
	maxLead = int64(10 * time.Minute / time.Millisecond)

	noticeableStep = int64(time.Second / time.Millisecond)
	commitSize     = 10_000
)

// Series is the writing end of a trend. Only Append looks inside it.
type Series struct {
	id       ID
	clock    int64 // the time that the last point came with
	last     int64 // the time that it was given
	decimals int   // the most that a number has needed
	parts    []part
	head     *tsdb.Head // that the parts' references are good for
}

type part struct {
	number int
	ref    storage.SeriesRef
	labels labels.Labels
}

// NewSeries starts to write a trend. An earlier Series of the same trend must have had its last sample.
func NewSeries(id ID) *Series { return &Series{id: id} }

// Sample is a point to be added to a series.
type Sample struct {
	Series *Series
	Point
	Last      bool // the series ends with it
	Backdated bool // its time is not the clock's, and stays as it is

	timeAssigned bool
}

// Append stores samples, and that Pollux was recording until now. After a failure it returns those
// that were not stored, which can be passed again.
func (a *Archive) Append(samples []Sample) (rest []Sample, err error) {
	if err := a.ensureOpen(); err != nil {
		return samples, err
	}
	// Full chunks are written now, just after the room was checked, and not up to a minute later.
	defer a.db.ForceHeadMMap()
	for {
		size := min(len(samples), commitSize)
		if err := a.commit(samples[:size], size == len(samples)); err != nil {
			return samples, err
		}
		samples = samples[size:]
		if len(samples) == 0 {
			return nil, nil
		}
	}
}

func (a *Archive) commit(samples []Sample, final bool) error {
	if err := checkFreeSpace(a.dir, a.free, minFreeToAppend); err != nil {
		return err
	}
	appender := a.db.Appender(context.Background())
	var until int64
	if final {
		until = time.Now().UnixMilli()
	}
	for i := range samples {
		s := &samples[i]
		if !s.timeAssigned {
			a.assignTime(s)
		}
		if s.Series.head != a.db.Head() {
			s.Series.head, s.Series.parts = a.db.Head(), nil
		}
		if err := s.Series.add(appender, s.Point); err != nil {
			return errors.Join(err, appender.Rollback())
		}
		until = max(until, s.Time)
	}
	if until > a.alive || until < a.alive-maxLead {
		if _, err := appender.Append(0, partLabels(aliveName, 0), until, 1); err != nil {
			return errors.Join(err, appender.Rollback())
		}
		a.alive = until
	}
	return appender.Commit()
}

// assignTime gives a sample a millisecond of its own, after its trend's earlier ones.
func (a *Archive) assignTime(s *Sample) {
	series := s.Series
	if series.last == 0 {
		series.clock, series.last = a.floor, a.floor
	}
	if s.Backdated {
		series.last, s.timeAssigned = max(series.last, s.Time), true
		return
	}
	step := series.clock - s.Time
	if step > noticeableStep {
		a.warnOfStep(s.Time, step)
	}
	series.clock = s.Time
	if step > maxLead {
		a.floor = min(a.floor, s.Time)
	} else {
		s.Time = max(s.Time, series.last+1)
	}
	series.last, s.timeAssigned = s.Time, true
	if s.Last {
		a.floor = max(a.floor, s.Time)
	}
}

func (a *Archive) warnOfStep(now, step int64) {
	if max(now-a.warned, a.warned-now) < maxLead {
		return
	}
	a.warned = now
	effect := "new points are dated ahead of it until it has caught up"
	if step > maxLead {
		effect = "new points are stored among the older ones"
	}
	a.log.Warn("the clock is behind the trends; "+effect, "by", time.Duration(step)*time.Millisecond)
}

func (s *Series) add(appender storage.Appender, p Point) error {
	if isPlain(p) {
		part, stored := scale(p.Value.Float64(), s.decimals)
		s.decimals = max(s.decimals, part)
		return s.addTo(appender, part, p.Time, stored)
	}
	text := encodeText(p.Value)
	for i := 0; i*wordSize < len(text); i++ {
		if err := s.addTo(appender, formPart+1+i, p.Time, word(text[i*wordSize:])); err != nil {
			return err
		}
	}
	return s.addTo(appender, formPart, p.Time, form(p))
}

func (s *Series) addTo(appender storage.Appender, number int, t int64, stored float64) (err error) {
	i := slices.IndexFunc(s.parts, func(p part) bool { return p.number == number })
	if i < 0 {
		i = len(s.parts)
		s.parts = append(s.parts, part{number: number, labels: partLabels(s.id.name(), number)})
	}
	p := &s.parts[i]
	p.ref, err = appender.Append(p.ref, p.labels, t, stored)
	if errors.Is(err, storage.ErrDuplicateSampleForTimestamp) {
		return nil // a clock that was put back passes a millisecond for the second time; the first point stands
	}
	return err
}
