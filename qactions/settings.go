package qactions

import (
	"cmp"
	"runtime"
	"time"
)

// Settings configures a Pool. A zero field takes its default.
type Settings struct {
	Start                int           // workers at start-up; negative for none
	MinAvailable         int           // workers that stay, however idle; negative for none
	MaxAvailable         int           // workers that run scripts at once; further runs wait
	MaxWaiting           int           // further workers, for scripts that only wait for linked logic; negative for none
	MaxRequestsPerWorker int           // a worker is replaced after so many runs; by default never
	WorkerAvailable      time.Duration // how long a worker may take to start
	KeepAlive            time.Duration // idle workers above the minimum stop after this
	RequestResult        time.Duration // a script's time limit
	WallClock            time.Duration // a run's limit with its linked logic; by default a minute, or twice RequestResult
	Memory               int64         // a worker's memory limit in bytes

	// Deferred puts the first workers off until Prepare, so that a program without scripts pays for none.
	Deferred bool

	// InProcess runs workers as goroutines. That suits tests and trusted scripts: there is no memory limit,
	// and a script that is stuck inside a built-in function is abandoned, not stopped.
	InProcess bool
}

// DefaultSettings returns what the zero Settings stands for.
func DefaultSettings() Settings {
	return Settings{
		Start:           1,
		MinAvailable:    1,
		MaxAvailable:    max(4, 2*runtime.NumCPU()),
		MaxWaiting:      32,
		WorkerAvailable: 10 * time.Second,
		KeepAlive:       5 * time.Minute,
		RequestResult:   5 * time.Second,
		WallClock:       time.Minute,
		Memory:          512 << 20,
	}
}

func (s Settings) withDefaults() Settings {
	d := DefaultSettings()
	s.MaxAvailable = cmp.Or(max(s.MaxAvailable, 0), max(d.MaxAvailable, s.MinAvailable, s.Start))
	s.MinAvailable = min(cmp.Or(s.MinAvailable, d.MinAvailable), s.MaxAvailable)
	s.Start = min(cmp.Or(s.Start, d.Start), s.MaxAvailable)
	s.WorkerAvailable = cmp.Or(s.WorkerAvailable, d.WorkerAvailable)
	s.KeepAlive = cmp.Or(s.KeepAlive, d.KeepAlive)
	s.RequestResult = cmp.Or(s.RequestResult, d.RequestResult)
	s.MaxWaiting = cmp.Or(s.MaxWaiting, d.MaxWaiting)
	s.WallClock = cmp.Or(s.WallClock, max(d.WallClock, 2*s.RequestResult))
	s.Memory = cmp.Or(s.Memory, d.Memory)
	return s
}
