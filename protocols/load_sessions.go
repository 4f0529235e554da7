package protocols

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
)

func (l *loader) session(s *Session, n *markup.Node) {
	s.KeepAlive = n.Attr("keepAlive").Value() != "false"
	s.Login, s.Logout = l.sessions.one(n.Attr("login")), l.sessions.one(n.Attr("logout"))
	s.LoginOn = Statuses{{http.StatusUnauthorized, http.StatusUnauthorized}}
	if loginOn := n.Attr("loginOn"); loginOn.Given() {
		if s.LoginOn = l.statuses(loginOn); !n.Attr("login").Given() {
			l.noEffect(loginOn, "without login", "name the login session in a login attribute")
		}
	}
	s.NextPage = l.scalarAt(n.Attr("nextPage"))
	if s.ForEach = l.params.one(n.Attr("forEach")); s.ForEach != nil && s.ForEach.Type != Array {
		l.wrongParam(n.Attr("forEach"), s.ForEach, "which is no table", "name a parameter of type array")
		s.ForEach = nil
	}
	s.Credentials = n.Attr("loginMethod").Value() == "credentials"
	s.Username, s.Password = l.credential(s, n.Attr("userName")), l.credential(s, n.Attr("password"))

	var shared Exchange
	l.patience(&shared, n)
	l.exchangeByID[s] = map[int]*Exchange{}
	for _, connection := range n.All("Connection") {
		l.exchange(s, shared, connection)
	}
	if len(s.Exchanges) == 0 {
		l.noEffect(n, "without a request", "add a <Connection> with a <Request>")
	}
	l.cursor(s, n)
}

// credential reads userName or password: the id of a parameter if there is one with that id, else the text itself.
func (l *loader) credential(s *Session, n *markup.Node) Template {
	if !n.Given() {
		return nil
	}
	if !s.Credentials {
		l.noEffect(n, "without a login method", `add loginMethod="credentials"`)
		return nil
	}
	if id, ok := n.Int(); ok && strconv.Itoa(id) == n.Text {
		if l.params.byID[id] != nil {
			return parameter(l.scalar(n, id))
		}
		l.Warn(n, codeLiteralLogin, n.Label()+" is a number but no parameter's id, so it is sent as it stands",
			"correct the id, or give the element a username and password")
	}
	return Template{{Text: n.Text}}
}

func (l *loader) exchange(s *Session, e Exchange, n *markup.Node) {
	id, hasID := n.Attr("id").Int()
	e.Item = Item{ID: id, Index: len(s.Exchanges), Name: n.Attr("name").Value(), Pos: l.position(n.At)}
	l.patience(&e, n)
	e.Request = l.request(n.Child("Request"))
	response := n.Child("Response")
	e.Response = Response{Status: l.scalarAt(response.Attr("statusCode")), Content: l.scalarAt(response.Child("Content").Attr("pid"))}
	e.Response.Expect = l.expectation(response.Child("Expect"))
	for _, header := range response.All("Headers", "Header") {
		if p := l.scalarAt(header.Attr("pid")); p != nil {
			e.Response.Headers = append(e.Response.Headers, ResponseHeader{header.Attr("key").Value(), p})
		}
	}
	s.Exchanges = append(s.Exchanges, &e)
	if byID := l.exchangeByID[s]; hasID && byID[id] != nil {
		l.Fail(n.Attr("id"), codeDuplicateID, fmt.Sprintf("session %d already has a connection %d on line %d", s.ID, id, byID[id].Pos.Line),
			"give one of them another id")
	} else if hasID {
		byID[id] = &e
	}
}

func (l *loader) expectation(n *markup.Node) *Expectation {
	source := n.Attr("regex")
	if !source.Given() {
		return nil
	}
	pattern, err := regexp.Compile(source.Text)
	if err != nil {
		l.Fail(source, codeRequest, fmt.Sprintf("the regex of <Expect> cannot be used: %v", err), "write a regular expression in RE2 syntax")
	}
	return &Expectation{Header: n.Attr("header").Value(), Pattern: pattern}
}

// patience applies the timeout and ignoreTimeout of a Session or Connection tag.
func (l *loader) patience(e *Exchange, n *markup.Node) {
	e.Timeout = cmp.Or(milliseconds(n.Attr("timeout")), e.Timeout)
	switch ignore := n.Attr("ignoreTimeout"); strings.ToLower(ignore.Value()) {
	case "":
	case "true":
		e.IgnoreTimeout = true
	case "false":
		e.IgnoreTimeout, e.Expected = false, nil
	default:
		e.Expected = l.statuses(ignore)
	}
}

// statuses reads a list such as 404,5xx.
func (l *loader) statuses(n *markup.Node) (set Statuses) {
	for _, text := range split(strings.ToLower(n.Text), ",; ") {
		digits := strings.TrimRight(text, "x")
		low, err := strconv.Atoi(digits + strings.Repeat("0", len(text)-len(digits)))
		if err != nil || len(text) != 3 || low < 100 {
			l.badValue(n, text, "write statuses such as 404 or 5xx, with commas between them")
			continue
		}
		high, _ := strconv.Atoi(strings.ReplaceAll(text, "x", "9"))
		set = append(set, [2]int{low, high})
	}
	return set
}
