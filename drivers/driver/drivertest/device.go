package drivertest

import (
	"net"
	"sync"
	"time"
)

// Behaviour is how the device deals with a request.
type Behaviour int

// The behaviours. For each but Ignore, Subject.Serve sends one reply.
const (
	Answer Behaviour = iota // the level
	Refuse                  // an error status
	Deny                    // the credentials are wrong
	Garble                  // bytes that are no reply
	Ignore
)

// Device holds one number, the level. Subject.Serve tells it of each request, and answers as it says.
type Device struct {
	mu         sync.Mutex
	level      int
	behaviour  Behaviour
	delay      time.Duration
	reads      int
	writes     []int
	serving    int  // requests
	overlapped bool // two were served at once
	sockets    int  // that are open
}

// Read handles a request for the level.
func (d *Device) Read() (level int, b Behaviour) {
	return d.serve(func() { d.reads++ })
}

// Write handles a request to change the level. The device carries it out also when it does not answer.
func (d *Device) Write(level int) Behaviour {
	_, b := d.serve(func() {
		d.writes = append(d.writes, level)
		if d.behaviour == Answer || d.behaviour == Ignore {
			d.level = level
		}
	})
	return b
}

func (d *Device) serve(request func()) (level int, b Behaviour) {
	var delay time.Duration
	d.with(func() {
		request()
		d.serving++
		d.overlapped = d.overlapped || d.serving > 1
		level, b, delay = d.level, d.behaviour, d.delay
	})
	time.Sleep(delay)
	d.with(func() { d.serving-- })
	return level, b
}

// with runs work under the device's mutex.
func (d *Device) with(work func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	work()
}

func (d *Device) behave(b Behaviour) { d.with(func() { d.behaviour = b }) }

func (d *Device) readCount() (count int) {
	d.with(func() { count = d.reads })
	return count
}

func (d *Device) written() (levels []int) {
	d.with(func() { levels = append(levels, d.writes...) })
	return levels
}

func (d *Device) dial(serve func(net.Conn, *Device)) net.Conn {
	client, server := net.Pipe()
	d.with(func() { d.sockets++ })
	go func() {
		defer d.with(func() { d.sockets-- })
		defer server.Close()
		serve(server, d)
	}()
	return client
}
