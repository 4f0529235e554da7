package devices

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// PDU is a rack power distribution unit that speaks JSON.
type PDU struct {
	drift
	serial string

	mu        sync.Mutex
	outlets   []outlet
	wattHours float64
	metered   time.Time // up to when wattHours counts
}

type outlet struct {
	ID int `json:"id"`
	outletSettings
	Current float64 `json:"current"`
	Power   float64 `json:"power"`

	usual float64 // its current when it is on
}

type outletSettings struct {
	Name  string `json:"name"`
	State string `json:"state"`
}

type pduStatus struct {
	Model    string `json:"model"`
	Serial   string `json:"serial"`
	Firmware string `json:"firmware"`
	Inlet    struct {
		Voltage   float64 `json:"voltage"`
		Current   float64 `json:"current"`
		Power     float64 `json:"power"`
		WattHours int     `json:"wattHours"`
	} `json:"inlet"`
	Network struct {
		ReceivedBytes uint64 `json:"receivedBytes"`
	} `json:"network"`
	Outlets []outlet `json:"outlets"`
}

// NewPDU returns the PDU with that number. The first of every 50 has an overloaded outlet.
func NewPDU(number int) *PDU {
	p := &PDU{drift: newDrift(number), serial: fmt.Sprintf("%07d", 42170+number), wattHours: 18_400_000, metered: time.Now()}
	currents := []float64{1.4, 1.3, 0.6, 2.1, 4.2, 0.9, 0.3, 0}
	if number%50 == 1 {
		currents[4] = 8.7
	}
	for i, name := range []string{"Encoder A", "Encoder B", "Receiver", "Core switch", "Playout server", "Multiviewer", "Clock", "Spare"} {
		p.outlets = append(p.outlets, outlet{ID: i + 1, outletSettings: outletSettings{name, "on"}, usual: currents[i]})
	}
	p.outlets[7].State = "off"
	return p
}

func (p *PDU) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id, isOutlet := strings.CutPrefix(r.URL.Path, "/api/outlets/")
	switch {
	case r.Method == http.MethodGet && r.URL.Path == "/api/status":
		status, _ := json.MarshalIndent(p.status(), "", "  ") // it holds only what JSON can
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, "%s\n", status)
	case r.Method == http.MethodPatch && isOutlet:
		var change outletSettings
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&change); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.WriteHeader(p.change(id, change))
	default:
		http.NotFound(w, r)
	}
}

func (p *PDU) change(id string, change outletSettings) (status int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.outlets, func(o outlet) bool { return strconv.Itoa(o.ID) == id })
	if i < 0 {
		return http.StatusNotFound
	}
	switch change.State {
	case "on", "off":
		p.outlets[i].State = change.State
	case "":
	default:
		return http.StatusUnprocessableEntity
	}
	if change.Name != "" {
		p.outlets[i].Name = change.Name
	}
	return http.StatusNoContent
}

func (p *PDU) status() pduStatus {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := pduStatus{Model: "RP-8", Serial: p.serial, Firmware: "3.10", Outlets: slices.Clone(p.outlets)}
	s.Inlet.Voltage = round(230+1.5*p.wave(5*time.Minute)+noise(0.2), 1)
	for i := range s.Outlets {
		if o := &s.Outlets[i]; o.State == "on" {
			o.Current = round(o.usual*(1+0.04*p.wave(time.Duration(40+9*i)*time.Second)), 2)
			o.Power = round(o.Current*s.Inlet.Voltage, 0)
			s.Inlet.Current, s.Inlet.Power = round(s.Inlet.Current+o.Current, 2), s.Inlet.Power+o.Power
		}
	}
	p.wattHours, p.metered = p.wattHours+s.Inlet.Power*time.Since(p.metered).Hours(), time.Now()
	s.Inlet.WattHours = int(p.wattHours)
	// The count is too large for a float64 to hold exactly, and the wave is too shallow to make it fall.
	s.Network.ReceivedBytes = 1<<60 + uint64(48_000*(time.Since(p.since).Seconds()+3+3*p.wave(time.Minute)))
	return s
}
