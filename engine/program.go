package engine

import (
	"slices"

	"github.com/pollux-engine/pollux/engine/internal/extract"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

// program is what the engine works out once for a protocol, for all its elements.
type program struct {
	scripts  *qactions.Program
	params   []paramPlan          // by Param.Index
	sessions []sessionPlan        // by Session.Index
	uses     [][]*protocols.Param // by Group.Index: the parameters in its requests
	tables   []*protocols.Param
	counters []*protocols.Param // the documents that rates are read from, directly or through other Extracts

	polling polling

	exchanges int // in all sessions
	elements  int // guarded by Engine.mu
}

type paramPlan struct {
	extracts    *extract.Plan
	table       int                    // of a table: its place in program.tables
	rowOverhead int64                  // of a table
	askedFor    []*protocols.Operation // of a table: the sessions that logic sends for single rows of it
	logic       bool                   // a change event on it runs something
	linked      bool                   // a write runs something: also, between a table and its columns, each other's logic
	requested   bool                   // a request uses it
	credential  bool                   // a login or a session's credentials use it
	saved       bool                   // every change is saved
	saveAction  bool                   // an action saves it
	nextPage    bool                   // a session takes its next page from it
	names       []*protocols.Param     // the tables whose display keys it is part of

	concatenations []*protocols.Param // of a table
}

type sessionPlan struct {
	firstExchange int
	isLogin       bool
	conditional   bool             // one of its requests can be
	isPolled      bool             // a timer's group holds it
	rowsOf        *protocols.Param // the table whose columns its requests use
}

func compile(protocol *protocols.Protocol) (*program, error) {
	p := &program{
		scripts:  qactions.Compile(protocol),
		params:   make([]paramPlan, len(protocol.Params)),
		sessions: make([]sessionPlan, len(protocol.Operations)),
		uses:     make([][]*protocols.Param, len(protocol.Groups)),
	}
	for _, param := range protocol.Params {
		if err := p.planParam(param); err != nil {
			return nil, err
		}
	}
	for _, action := range protocol.Actions {
		if action.Type == protocols.Save {
			p.planSaves(action.Params)
		}
	}
	for _, table := range p.tables {
		p.planColumns(table)
		p.planComputed(table)
	}
	for _, session := range protocol.Operations {
		p.planSession(session)
	}
	for _, group := range protocol.Groups {
		for _, item := range group.Items {
			if item.Operation != nil {
				p.uses[group.Index] = append(p.uses[group.Index], requestParams(item.Operation)...)
			}
		}
		slices.SortFunc(p.uses[group.Index], func(a, b *protocols.Param) int { return a.Index - b.Index })
		p.uses[group.Index] = slices.Compact(p.uses[group.Index])
	}
	p.planPolling(protocol)
	return p, nil
}

func (p *program) param(param *protocols.Param) *paramPlan { return &p.params[param.Index] }

func (p *program) planParam(param *protocols.Param) (err error) {
	plan := p.param(param)
	plan.logic = param.Setter || param.DynamicIP != nil ||
		len(param.OnChange)+len(param.AfterResponse)+len(param.Extracts)+len(param.QActions) > 0
	plan.linked, plan.saved = plan.logic, param.Saved
	if param.Type == protocols.Array {
		plan.table, plan.rowOverhead = len(p.tables), rowOverhead(param)
		p.tables = append(p.tables, param)
	}
	if param.Rate != nil {
		p.planRate(param)
	}
	if len(param.Extracts) > 0 {
		plan.extracts, err = extract.Compile(param)
	}
	return err
}

// planRate notes where the chain of Extracts that leads to a rate begins.
func (p *program) planRate(param *protocols.Param) {
	if param.Extract.From == nil {
		param = param.Table
	}
	for seen := map[*protocols.Param]bool{}; param.Extract != nil && param.Extract.From != nil && !seen[param]; param = param.Extract.From {
		seen[param] = true
	}
	if param.Array == nil && !param.IsColumn() && !slices.Contains(p.counters, param) {
		p.counters = append(p.counters, param)
	}
}

// planSaves marks what a save action names. Rows have no copy as of the action, so those are saved all the time.
func (p *program) planSaves(params []*protocols.Param) {
	for _, param := range params {
		switch {
		case param.Array != nil:
			p.planSaves(param.Array.Columns)
		case param.IsColumn():
			p.param(param).saved = true
		default:
			p.param(param).saveAction = true
		}
	}
}

func (p *program) planColumns(table *protocols.Param) {
	plan := p.param(table)
	for _, part := range templateParams(nil, table.Array.Naming) {
		p.param(part).names = append(p.param(part).names, table)
	}
	for _, column := range table.Array.Columns {
		of := p.param(column)
		of.linked = of.logic || plan.logic
		plan.linked = plan.linked || of.logic
		plan.saved = plan.saved || of.saved
	}
}

func (p *program) planSession(session *protocols.Operation) {
	plan := &p.sessions[session.Index]
	plan.firstExchange = p.exchanges
	plan.conditional = slices.ContainsFunc(session.Exchanges, canBeConditional)
	p.exchanges += len(session.Exchanges)
	for _, param := range requestParams(session) {
		p.param(param).requested = true
		if param.IsColumn() {
			plan.rowsOf = param.Table
		}
	}
	if session.NextPage != nil {
		p.param(session.NextPage).nextPage = true
	}
	if plan.rowsOf != nil && session.ForEach == nil {
		p.param(plan.rowsOf).askedFor = append(p.param(plan.rowsOf).askedFor, session)
	}
	credentials := slices.Clone(session.Credentials)
	if session.Login != nil {
		p.sessions[session.Login.Index].isLogin = true
		credentials = append(credentials, requestParams(session.Login)...)
	}
	for _, param := range credentials {
		p.param(param).credential = true
	}
}

// usesColumnOf reports whether a group's requests need a row of table, which may be nil.
func (p *program) usesColumnOf(g *protocols.Group, table *protocols.Param) bool {
	return table != nil && slices.ContainsFunc(p.uses[g.Index], func(param *protocols.Param) bool { return param.Table == table })
}

// requestParams lists the parameters whose values go into a session's requests.
func requestParams(session *protocols.Operation) (params []*protocols.Param) {
	for _, exchange := range session.Exchanges {
		request := &httpExchange(exchange).Request
		if request.URLParam != nil {
			params = append(params, request.URLParam)
		}
		params = templateParams(params, request.URL, request.Data)
		for _, field := range slices.Concat(request.Headers, request.Parameters) {
			params = templateParams(params, field.Value)
		}
	}
	return params
}

func templateParams(params []*protocols.Param, templates ...protocols.Template) []*protocols.Param {
	for _, part := range slices.Concat(templates...) {
		if part.Param != nil {
			params = append(params, part.Param)
		}
	}
	return params
}
