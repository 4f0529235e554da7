package devices

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

// Receiver is a satellite receiver that speaks plain text.
type Receiver struct {
	drift
	number int
}

// NewReceiver returns the receiver with that number. The first is flaky: in each minute it is busy for a while,
// then cuts its replies short, and then says nothing at all.
func NewReceiver(number int) *Receiver { return &Receiver{newDrift(number), number} }

func (s *Receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet || r.URL.Path != "/status.txt" {
		http.NotFound(w, r)
		return
	}
	status := s.status()
	switch {
	case s.failsBetween(12, 15):
		http.Error(w, "tuner busy", http.StatusServiceUnavailable)
	case s.failsBetween(24, 27):
		w.Header().Set("Content-Length", strconv.Itoa(len(status)))
		_, _ = io.WriteString(w, status[:len(status)/2]) // a poller that has gone needs no reply
	case s.failsBetween(38, 54):
		<-r.Context().Done()
	default:
		_, _ = io.WriteString(w, status) // likewise
	}
}

// failsBetween takes seconds into the minute.
func (s *Receiver) failsBetween(from, to int) bool {
	second := int(time.Since(s.since).Seconds()) % 60
	return s.number == 1 && from <= second && second < to
}

func (s *Receiver) status() string {
	fade := 1.5*s.wave(3*time.Minute) + noise(0.2)
	return fmt.Sprintf(`service: News %d HD
frequency: %d MHz
modulation: DVB-S2 8PSK
lock: yes
cn: %.1f dB
level: %.1f dBm
key age: n/a
`, s.number, 11_538+s.number%25*38, 13+fade, -42+fade)
}
