package engine

import (
	httpdriver "github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/drivers/http/simulator"
	"github.com/pollux-engine/pollux/protocols"
)

// DefaultDrivers returns the drivers that are built into Pollux.
func DefaultDrivers() []protocols.Markup { return []protocols.Markup{httpKind{}} }

type httpKind struct {
	httpdriver.Markup
	httpdriver.Viewer
	simulator.Simulator
}

func httpSession(op *protocols.Operation) *httpdriver.Session { return op.Spec.(*httpdriver.Session) }
func httpExchange(x *protocols.Exchange) *httpdriver.Exchange { return x.Spec.(*httpdriver.Exchange) }
