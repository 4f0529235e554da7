package protocols

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// loader builds a Protocol from a tree that package schema has checked and tidied. It goes on after an error, leaving
// out what it cannot resolve, so that one pass finds every problem.
type loader struct {
	*report
	folder   folder
	protocol *Protocol

	params   index[Param]
	sessions index[Session]
	groups   index[Group]
	triggers index[Trigger]
	actions  index[Action]
	timers   index[Timer]
	qactions index[QAction]

	threadsByID  map[int]int // the queue of each thread that has an id
	queues       map[int]int // the queue of each connection that a thread lists
	scriptFiles  map[string]Source
	exchangeByID map[*Session]map[int]*Exchange
}

func newLoader(file string, f folder) *loader {
	return &loader{
		report: newReport(file), folder: f, protocol: &Protocol{File: file},
		threadsByID: map[int]int{}, queues: map[int]int{}, scriptFiles: map[string]Source{},
		exchangeByID: map[*Session]map[int]*Exchange{},
	}
}

// build makes every item before it fills any, since an item may refer to one further down.
func (l *loader) build(root *markup.Node) {
	p := l.protocol
	p.Params = declare(l.report, &l.params, "parameter", root.All("Params", "Param"))
	p.Sessions = declare(l.report, &l.sessions, "session", root.All("HTTP", "Session"))
	p.Groups = declare(l.report, &l.groups, "group", root.All("Groups", "Group"))
	p.Triggers = declare(l.report, &l.triggers, "trigger", root.All("Triggers", "Trigger"))
	p.Actions = declare(l.report, &l.actions, "action", root.All("Actions", "Action"))
	p.Timers = declare(l.report, &l.timers, "timer", root.All("Timers", "Timer"))
	p.QActions = declare(l.report, &l.qactions, "QAction", root.All("QActions", "QAction"))
	p.paramsByID, p.groupsByID = l.params.byID, l.groups.byID

	l.header(root)
	l.params.each(l.paramType)
	l.params.each(l.param)
	l.pairParams()
	l.params.each(l.table)
	l.params.each(l.columnReferences)
	l.params.each(l.extract)
	l.params.each(l.computedColumns)
	l.params.each(l.checkColumnExtracts)
	l.sessions.each(l.session)
	l.groups.each(l.group)
	l.timers.each(l.timer)
	l.actions.each(l.action)
	l.loadTriggers()
	l.qactions.each(l.qaction)
	l.nameGroups()
	l.listHosts()
	markSecrets(p)
}

// check looks for mistakes that only show in the protocol as a whole.
func (l *loader) check(root *markup.Node) {
	l.checkTriggerLoops()
	l.checkLoginLoops()
	l.checkLogouts()
	l.checkReplies()
	l.checkRanges()
	l.sessions.each(l.checkComputedReplies)
	l.params.each(l.checkFactor)
	l.checkVirtual()
	l.checkUnused()
	l.checkDifferences()
	l.checkIgnored(root)
}

// index holds the items of one kind with their tags.
type index[T any] struct {
	*report
	kind    string
	items   []*T
	headers []*Item // of the items
	nodes   []*markup.Node
	byID    map[int]*T
	named   map[*T]bool // some tag or attribute refers to it
}

// itemPointer is a pointer to anything that embeds Item.
type itemPointer[T any] interface {
	*T
	item() *Item
}

func (i *Item) item() *Item { return i }

// declare makes an item for each tag, with only its Item filled in.
func declare[T any, P itemPointer[T]](r *report, x *index[T], kind string, nodes []*markup.Node) []*T {
	*x = index[T]{report: r, kind: kind, nodes: nodes, byID: make(map[int]*T, len(nodes)), named: make(map[*T]bool, len(nodes))}
	for i, n := range nodes {
		id, hasID := n.Attr("id").Int()
		item := new(T)
		*P(item).item() = Item{ID: id, Index: i, Name: n.Child("Name").Value() + n.Attr("name").Value(), Pos: r.position(n.At)}
		x.items, x.headers = append(x.items, item), append(x.headers, P(item).item())
		if first := x.byID[id]; hasID && first != nil {
			r.Fail(n.Attr("id"), codeDuplicateID, fmt.Sprintf("%s %d is already defined on line %d", kind, id, P(first).item().Pos.Line),
				"give one of them another id")
		} else if hasID {
			x.byID[id] = item
		}
	}
	return x.items
}

func (x *index[T]) each(fill func(*T, *markup.Node)) {
	for i, item := range x.items {
		fill(item, x.nodes[i])
	}
}

// get returns the item with an id that stands at a tag or attribute, or reports that there is none.
func (x *index[T]) get(at *markup.Node, id int) *T {
	item := x.byID[id]
	if item == nil {
		x.Fail(at, codeUnknownID, fmt.Sprintf("%s refers to %s %d, which does not exist", at.Label(), x.kind, id),
			fmt.Sprintf("correct the id, or add that %s", x.kind))
		return nil
	}
	x.named[item] = true
	return item
}

// one returns the item whose id is the text of n, or nil.
func (x *index[T]) one(n *markup.Node) *T {
	if id, ok := n.Int(); ok {
		return x.get(n, id)
	}
	return nil
}

// list returns the items whose ids n lists, without those that do not exist.
func (x *index[T]) list(n *markup.Node) (items []*T) {
	for _, id := range x.ids(n) {
		if item := x.get(n, id); item != nil {
			items = append(items, item)
		}
	}
	return items
}

// ids returns the numbers that n lists.
func (r *report) ids(n *markup.Node) (ids []int) {
	for _, text := range split(n.Value(), ";,") {
		if id, err := strconv.Atoi(text); err == nil {
			ids = append(ids, id)
		} else {
			r.badValue(n, text, "write whole numbers, with semicolons between them")
		}
	}
	return ids
}

func (r *report) badValue(at *markup.Node, text, remedy string) {
	r.Fail(at, schema.CodeBadValue, fmt.Sprintf("%s cannot be %.60q", at.Label(), text), remedy)
}

// noEffect warns of a tag or attribute that does nothing where it stands.
func (r *report) noEffect(at *markup.Node, why, remedy string) {
	r.Warn(at, schema.CodeNoEffect, at.Label()+" has no effect "+why, remedy)
}

// scalar returns the parameter with an id that stands where one value is needed, or nil.
func (l *loader) scalar(at *markup.Node, id int) *Param {
	p := l.params.get(at, id)
	if p != nil && p.Type == Array {
		l.wrongParam(at, p, "which is a table", "name a single parameter or a column")
		return nil
	}
	return p
}

// scalarAt is scalar for the id that is the text of n.
func (l *loader) scalarAt(n *markup.Node) *Param {
	if id, ok := n.Int(); ok {
		return l.scalar(n, id)
	}
	return nil
}

func (r *report) wrongParam(at *markup.Node, p *Param, why, remedy string) {
	r.Fail(at, codeWrongParameter, fmt.Sprintf("%s refers to %s, %s", at.Label(), p.label(), why), remedy)
}

func (p *Param) label() string { return fmt.Sprintf("parameter %d (%s)", p.ID, p.Name) }

// split cuts text at any of the separators, and returns the pieces that are not blank, trimmed.
func split(text, separators string) (pieces []string) {
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if piece = strings.TrimSpace(piece); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

func isTrue(n *markup.Node) bool { return n.Value() == "true" }

func milliseconds(n *markup.Node) time.Duration {
	ms, _ := n.Int()
	return time.Duration(ms) * time.Millisecond
}

func optionalInt(n *markup.Node) *int {
	if number, ok := n.Int(); ok {
		return &number
	}
	return nil
}

// option returns what follows the name of an option in the options attribute of n, and whether it is there.
func option(n *markup.Node, name string) (string, bool) {
	rest, ok := schema.Options(n.Attr("options").Value())[name]
	return rest, ok
}

func hasOption(n *markup.Node, name string) bool {
	_, ok := option(n, name)
	return ok
}
