package engine

import (
	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/engine/internal/values"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
)

// pageWalk is one walk through the pages of a reply, as its driver sees it.
type pageWalk struct {
	host          *driverHost
	pages         *values.Pages
	logicFailures int // of the execution, before the walk
}

func (h *driverHost) BeginPages() driver.Pages {
	x := h.x
	x.Walk.Pages = x.writer.NewPages()
	return &pageWalk{h, x.Walk.Pages, x.logicFailures}
}

func (w *pageWalk) Next(link *protocols.Param) {
	w.pages.Count++
	w.host.result = exchangeResult{}
	w.host.x.writer.Clear(link, false)
}

func (w *pageWalk) LogicFailed() bool { return w.host.x.logicFailures != w.logicFailures }

func (w *pageWalk) IsWritten(link *protocols.Param) bool {
	cleared, found := w.host.x.writer.IsCleared(link)
	return found && !cleared
}

func (w *pageWalk) End(complete bool, err error) error {
	h, x := w.host, w.host.x
	logicFailed := err == nil && w.LogicFailed()
	if err != nil {
		if failure := h.report(err); failure != nil {
			err = asError(failure)
		}
	}
	x.Walk.Pages = nil
	outer := x.Frame
	if h.result.seq != 0 {
		x.Seq, h.last = h.result.seq, h.result.seq
	}
	x.Replying = true
	w.endTables(complete, logicFailed)
	x.Frame, x.Replying, h.last = outer, false, h.parent
	return err
}

// endTables gives each table the rows of a complete walk, and then runs their logic. Any other table keeps its own.
func (w *pageWalk) endTables(complete, logicFailed bool) {
	type ended struct {
		origin values.Origin
		seq    stream.Seq
		change values.TableChange
	}
	x := w.host.x
	var all []ended
	for _, table := range x.e.plan.Tables {
		origin, listed := w.pages.Origin(table)
		if !listed {
			continue
		}
		x.Origin = origin
		e := ended{origin: origin, seq: x.Seq}
		if complete && (!logicFailed || w.pages.IsCurrent(table)) {
			e.change, e.seq = w.commit(table)
		} else {
			e.change = w.pages.Abandon(table, logicFailed)
		}
		all = append(all, e)
	}
	for i := range all {
		x.Seq, x.Origin = all[i].seq, all[i].origin
		x.events.raiseTable(&all[i].change, false)
	}
}

// commit returns what has changed in a table, and the event that did it.
func (w *pageWalk) commit(table *protocols.Param) (values.TableChange, stream.Seq) {
	x := w.host.x
	if !w.pages.IsStaged(table) || table.Extract == nil {
		change, err := w.pages.Commit(table)
		if err != nil {
			w.host.failReading(err)
		}
		return change, x.Seq
	}
	var s span
	start := x.Now
	x.open(&s, stream.Extract, table.Extract.From.ID, "")
	change, err := w.pages.Commit(table)
	if err != nil {
		x.extracts.fail(table.Extract.From, err)
	}
	x.close(&s, 0, x.since(start))
	return change, s.seq
}
