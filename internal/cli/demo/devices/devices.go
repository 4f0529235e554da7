// Package devices simulates the demo's equipment. A device's readings are a function of
// the time, so it costs nothing between requests.
package devices

import (
	"math"
	"math/rand/v2"
	"time"
)

// maxRequest is the largest body that a device reads.
const maxRequest = 4096

// drift makes a device's readings vary with time.
type drift struct {
	since time.Time
	phase float64 // keeps two devices from moving in step
}

func newDrift(number int) drift {
	return drift{since: time.Now(), phase: float64(number-1) * math.Phi}
}

// wave swings between -1 and 1.
func (d drift) wave(period time.Duration) float64 {
	return math.Sin(2 * math.Pi * (d.phase + time.Since(d.since).Seconds()/period.Seconds()))
}

// noise lies between -size and size.
func noise(size float64) float64 { return size * (2*rand.Float64() - 1) }

func round(x float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(x*scale) / scale
}
