package protocols

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/value"
)

// scriptReference matches a script's first argument if that is a literal id or name.
const scriptReference = `\s*\(\s*["'\x60]?([^"'\x60,()]+?)["'\x60]?\s*,`

var (
	encodedSet     = regexp.MustCompile(`\bsetParameter` + scriptReference + `[^;\n]*?\bencodeURI`)
	cellSet        = regexp.MustCompile(`\bsetCell` + scriptReference)
	percentEncoded = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
	unreadCoding   = regexp.MustCompile(`(?i)(?:^|,)\s*(br|zstd|compress)\s*(?:[,;]|$)`)
)

// checkDifferences warns at each line that runs in both products, but gives other values, alarms or requests than
// DataMiner's documentation says. The manual's table of differences lists them.
func (l *loader) checkDifferences() {
	scripts, replies := l.allScripts(), l.replyParams()
	encoded, setByCell := l.paramsIn(scripts, encodedSet), l.paramsIn(scripts, cellSet)
	l.params.each(func(p *Param, n *markup.Node) {
		l.interpreteDifferences(p, n.Child("Interprete"), replies[p])
		l.alarmDifferences(p, n.Child("Alarm"))
		if p.Array != nil {
			l.tableDifferences(p, n.Child("ArrayOptions"), setByCell)
		}
	})
	l.actions.each(l.actionDifferences)
	l.sessions.each(func(s *Session, n *markup.Node) {
		for i, connection := range n.All("Connection") {
			l.requestDifferences(&s.Exchanges[i].Request, connection.Child("Request"), encoded)
		}
	})
}

func (r *report) differs(at *markup.Node, here, inDataMiner, remedy string) {
	r.Warn(at, codeDiffers, here+", while in DataMiner "+inDataMiner, remedy)
}

// paramsIn returns the parameters that the first group of a pattern names in the scripts.
func (l *loader) paramsIn(scripts string, call *regexp.Regexp) map[*Param]bool {
	found := map[*Param]bool{}
	for _, match := range call.FindAllStringSubmatch(scripts, -1) {
		found[l.protocol.FindParam(match[1])] = true
	}
	return found
}

func (l *loader) interpreteDifferences(p *Param, n *markup.Node, holdsReply bool) {
	if p.IsColumn() && n.Child("DefaultValue").Given() {
		l.differs(n.Child("DefaultValue"), "the cell of a new row takes this value", "it stays empty", "remove it, and give the cell its value where the row is added")
	}
	if p.Type == Write && len(p.Sequence) > 0 && n.Child("Decimals").Given() {
		l.differs(n.Child("Decimals"), "the result of the Sequence keeps all its digits", "only these are stored",
			"move <Decimals> to <Display>, and round the value in a QAction if the device needs that")
	}
	if scale := n.Child("Scale"); p.Type == Write && scale != nil {
		l.scalesSet(scale)
	}
	if raw := n.Child("RawType"); holdsReply && slices.Contains([]string{"double", "signed number", "unsigned number"}, raw.Value()) {
		l.differs(raw, "the reply is read as text", "its bytes are a binary number", "write numeric text if the device sends digits")
	}
}

// scalesSet warns because the result reaches the device.
func (l *loader) scalesSet(at *markup.Node) {
	l.differs(at, "a set is mapped back from low and high to lowData and highData", "the direction is not documented",
		"check what the device is sent, and write the calculation as a <Sequence>")
}

func (l *loader) alarmDifferences(p *Param, n *markup.Node) {
	if p.Alarm == nil || !p.Alarm.Monitored {
		return
	}
	limits := p.Thresholds()
	for _, text := range split(n.Child("Normal").Value(), ";") {
		if normal, _ := value.ParseNumber(text); normal.IsNumber() && !p.IsException(normal) && limits.reachedBy(normal) {
			l.differs(n.Child("Normal"), fmt.Sprintf("%s is past a limit and raises an alarm", normal), "a Normal value raises none",
				"make that value an <Exception>, or correct the limit")
		}
	}
	if control := p.Display.Control; control != "discreet" && control != "string" {
		return
	}
	for _, name := range [...]string{"CL", "MaL", "MiL", "WaL"} {
		if low := n.Child(name); low.Given() {
			l.differs(low, "these values raise an alarm", "low limits do not apply to a "+p.Display.Control, "list them in the high limit of that severity")
		}
	}
}

func (t Thresholds) reachedBy(v value.Value) bool {
	return slices.ContainsFunc(t.Low[:], func(low value.Value) bool { return low.IsNumber() && value.Compare(v, low) <= 0 }) ||
		slices.ContainsFunc(t.High[:], func(high value.Value) bool { return high.IsNumber() && value.Compare(v, high) >= 0 })
}

func (l *loader) tableDifferences(t *Param, n *markup.Node, setByCell map[*Param]bool) {
	if hasOption(n, "autoadd") && slices.ContainsFunc(t.Array.Columns, func(column *Param) bool { return setByCell[column] }) {
		l.differs(n.Attr("options"), "setCell throws for a row that is not there", "autoAdd adds the row", "call setRow, which adds it")
	}
	if hasOption(n, "volatile") {
		return
	}
	// Only what users enter is lost at a restart: a poll brings back the rest.
	for _, option := range n.All("ColumnOption") {
		id, _ := option.Attr("pid").Int()
		column := l.params.byID[id]
		if column == nil || !column.IsColumn() || column.Saved || hasOption(option, "volatile") || !column.isEntered() {
			continue
		}
		names := slices.ContainsFunc(t.Array.Naming, func(part Part) bool { return part.Param == column })
		if names || hasOption(option, "foreignkey") {
			l.differs(option, column.label()+" is lost at a restart", "a foreign key or a part of the display key is saved unasked",
				"add save to its options, or volatile if it need not last")
		}
	}
}

// isEntered reports whether a column's cells come from users' sets rather than from a device.
func (p *Param) isEntered() bool {
	return p.Extract == nil && p.Twin != nil && (p.Custom || p.Twin.Setter)
}

func (l *loader) actionDifferences(a *Action, n *markup.Node) {
	switch {
	case a.Type == StopCurrentGroup:
		l.differs(n.Child("Type"), "the rest of the running group is skipped", "this action stops only groups of serial pairs",
			"put the items that may be skipped in a group with a <Condition>")
	case a.Info != nil && slices.ContainsFunc(a.Params, func(p *Param) bool { return p.Type == Write && len(a.Info.scales[p]) > 0 }):
		l.scalesSet(n.Child("Type").Attr("scale"))
	case a.Type == Append && a.Source != nil && a.Source.namesValues():
		l.differs(n.Child("Type"), "the value of "+a.Source.label()+" is appended", "its display text is",
			"write append data for the value, or make the text in a QAction")
	}
}

// namesValues reports whether a discreet or an exception is displayed as something other than its value.
func (p *Param) namesValues() bool {
	renames := func(v value.Value, display string) bool { return display != "" && display != v.String() }
	return slices.ContainsFunc(p.Discreets, func(d Discreet) bool { return renames(d.Value, d.Display) }) ||
		slices.ContainsFunc(p.Exceptions, func(e Exception) bool { return renames(e.Value, e.Display) })
}

func (l *loader) requestDifferences(r *Request, n *markup.Node, encoded map[*Param]bool) {
	for i, header := range n.All("Headers", "Header") {
		if !strings.EqualFold(r.Headers[i].Key, "Accept-Encoding") {
			continue
		}
		for _, part := range r.Headers[i].Value {
			if coding := unreadCoding.FindStringSubmatch(part.initialText()); coding != nil {
				l.differs(header, coding[1]+" is left out of this header", "it is sent", "list only gzip and deflate")
			}
		}
	}
	for i, field := range n.All("Parameters", "Parameter") {
		for _, part := range r.Parameters[i].Value {
			if p := part.Param; p != nil && (encoded[p] || percentEncoded.MatchString(part.initialText())) {
				l.differs(field, "the value of "+p.label()+" is percent-encoded a second time", "it is sent as it is", "keep the plain value in the parameter")
			}
		}
	}
	if r.Verb == "HEAD" && (r.Data != nil || len(r.Parameters) > 0) {
		l.differs(n.Attr("verb"), "the request's data goes in its URL", "it is the body of any verb but GET", "write the query in url")
	}
}

// initialText returns the part's text, or its parameter's value at a start.
func (p Part) initialText() string {
	if p.Param != nil {
		return p.Param.Default.String()
	}
	return p.Text
}
