package engine

import (
	"slices"
	"time"

	"github.com/pollux-engine/pollux/protocols"
)

// polling says which timers poll which of a protocol's exchanges.
type polling struct {
	exchanges []polledExchange // by the exchange's number
	byGroup   [][]int          // by Group.Index: the numbers of its exchanges
	pauses    []time.Duration  // by Timer.Index: how long one run waits because the protocol says so
}

// polledExchange is an exchange, with the timers' groups that hold it.
type polledExchange struct {
	*protocols.Exchange
	session *protocols.Operation
	pollers []poller
}

// poller is a timer with one of its groups. It stands behind that group's work, and the groups that this queues.
// Its group is nil for the logic before the timer's groups. Work that no timer has caused has the zero poller.
type poller struct {
	timer *protocols.Timer
	group *protocols.Group
}

// exchangeNumber counts an exchange among those of all sessions.
func (p *program) exchangeNumber(s *protocols.Operation, x *protocols.Exchange) int {
	return p.sessions[s.Index].firstExchange + slices.Index(s.Exchanges, x)
}

func (p *program) planPolling(protocol *protocols.Protocol) {
	plan := &p.polling
	for _, s := range protocol.Operations {
		for _, x := range s.Exchanges {
			plan.exchanges = append(plan.exchanges, polledExchange{Exchange: x, session: s})
		}
	}
	plan.byGroup = make([][]int, len(protocol.Groups))
	for _, g := range protocol.Groups {
		for _, item := range g.Items {
			for _, x := range item.Exchanges {
				plan.byGroup[g.Index] = append(plan.byGroup[g.Index], p.exchangeNumber(item.Operation, x))
			}
		}
	}
	for _, tm := range protocol.Timers {
		plan.pauses = append(plan.pauses, plannedPauses(tm))
		for _, g := range tm.Groups {
			for _, x := range plan.byGroup[g.Index] {
				plan.exchanges[x].pollers = append(plan.exchanges[x].pollers, poller{tm, g})
				p.sessions[plan.exchanges[x].session.Index].isPolled = true
			}
		}
	}
}

func plannedPauses(tm *protocols.Timer) (total time.Duration) {
	for i, g := range tm.Groups {
		if i > 0 {
			total += tm.Interval
		}
		for _, item := range g.Items {
			total += item.Next
		}
	}
	if tm.Period == 0 {
		total += failedLoopFloor
	}
	return total
}

// replyParams returns the parameters that take the parts of an exchange's reply.
func replyParams(x *protocols.Exchange) []*protocols.Param {
	params := []*protocols.Param{httpExchange(x).Response.Status, x.Content}
	for _, header := range httpExchange(x).Response.Headers {
		params = append(params, header.Param)
	}
	return slices.DeleteFunc(params, func(p *protocols.Param) bool { return p == nil })
}
