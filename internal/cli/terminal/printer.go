package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/pollux-engine/pollux/engine/stream"
)

const (
	maxIndent     = 12  // levels
	depthsTracked = 512 // of each element's newest events
	timeLayout    = "15:04:05.000"
)

// Options say what a Printer shows.
type Options struct {
	Filter    Filter
	Details   bool // headers and bodies, under their requests and responses
	JSON      bool // one JSON object a line instead
	NameWidth int  // to which elements' names are padded
}

// Printer writes events, one line each, indented under their causes. It is safe for concurrent use.
type Printer struct {
	options Options
	color   painter

	mu     sync.Mutex
	w      io.Writer
	depths map[string]*depths // by element
}

// NewPrinter returns a Printer that writes to w, in colour if WantsColor says so.
func NewPrinter(w io.Writer, options Options) *Printer {
	return &Printer{options: options, color: painter(WantsColor(w)), w: w, depths: map[string]*depths{}}
}

// Print writes an element's next events. The element's name starts each line unless it is empty.
func (p *Printer) Print(element string, events []stream.Event) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.depths[element] == nil {
		p.depths[element] = new(depths)
	}
	var out strings.Builder
	for i := range events {
		e := &events[i]
		depth := p.depths[element].note(e)
		switch {
		case !p.options.Filter.Match(e):
		case p.options.JSON:
			if err := WriteJSON(&out, e); err != nil {
				return err
			}
		default:
			p.writeEvent(&out, element, depth, e)
		}
	}
	_, err := io.WriteString(p.w, out.String())
	return err
}

func (p *Printer) writeEvent(out *strings.Builder, element string, depth int, e *stream.Event) {
	prefix, margin := p.color.paint(faint, e.Time.Local().Format(timeLayout))+" ", len(timeLayout)+1
	if element != "" {
		name := fmt.Sprintf("%-*s ", p.options.NameWidth, Safe(element))
		prefix, margin = prefix+p.color.paint(bold, name), margin+len([]rune(name))
	}
	out.WriteString(prefix + strings.Repeat("  ", depth) + p.color.describe(e) + "\n")
	if p.options.Details {
		for _, line := range details(e) {
			out.WriteString(strings.Repeat(" ", margin+2*depth) + p.color.paint(faint, strings.TrimRight("| "+line, " ")) + "\n")
		}
	}
}

// depths remembers how many causes lie above each of an element's newest events.
type depths [depthsTracked]struct {
	seq   stream.Seq
	depth int
}

func (d *depths) note(e *stream.Event) (depth int) {
	if e.Parent != 0 {
		depth = 1
		if parent := d[e.Parent%depthsTracked]; parent.seq == e.Parent {
			depth = min(parent.depth+1, maxIndent)
		}
	}
	place := &d[e.Seq%depthsTracked]
	place.seq, place.depth = e.Seq, depth
	return depth
}
