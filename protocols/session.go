package protocols

import (
	"regexp"
	"time"
)

// Session is a list of HTTP exchanges that are sent in order.
type Session struct {
	Item
	Exchanges []*Exchange
	OnTimeout []*Trigger

	KeepAlive          bool
	Credentials        bool     // loginMethod="credentials": Basic goes out unasked
	Username, Password Template // nil leaves it to the element's

	Login   *Session // runs before this session's first request, and again on a status in LoginOn
	LoginOn Statuses
	Logout  *Session // of a login session: runs when the element stops

	ForEach  *Param // the table for each of whose rows the session runs
	NextPage *Param // while a reply's logic leaves a URL here, the last exchange is sent again to that URL
	ByCursor bool   // NextPage holds a cursor instead, which that exchange's own request carries
}

// Exchange is a Session's Connection tag: one request and where its reply goes.
// What the Session tag says of timeouts is already applied to it.
type Exchange struct {
	Item
	Request       Request
	Response      Response
	Timeout       time.Duration // 0 leaves it to the element
	IgnoreTimeout bool          // a failure neither ends the session nor counts against the element
	Expected      Statuses      // successes beside 2xx
}

// Request is what an exchange sends.
type Request struct {
	Verb       string   // in upper case
	URL        Template // parameters in it are escaped as one segment or query value
	URLParam   *Param   // holds the whole URL instead
	Origin     string   // scheme://host[:port], if the protocol writes that out
	Headers    []Field
	Parameters []Field
	Data       Template // nil without a Data tag
	DataEscape Escape   // how parameters in Data are written
	Resend     *bool    // overrides the rule for sending it again
}

// Escape is how a parameter's value is made safe inside a body.
type Escape string

// The values of Data's escape attribute. Without it, Data is literal text or one parameter, sent as it is.
const (
	EscapeNone Escape = ""
	EscapeJSON Escape = "json"
	EscapeXML  Escape = "xml"
	EscapeForm Escape = "form"
)

// Field is a request's header or parameter.
type Field struct {
	Key   string
	Value Template
}

// Response says which parameters take a reply. Status, Content and Expect may be nil.
type Response struct {
	Status  *Param
	Headers []ResponseHeader
	Content *Param
	Expect  *Expectation
}

// Expectation tells a success from a refusal or a wrong page, on a device that gives them the same status.
type Expectation struct {
	Header  string // where Pattern must match; "" is the body
	Pattern *regexp.Regexp
}

// ResponseHeader stores one header of a reply.
type ResponseHeader struct {
	Key   string
	Param *Param
}

// Statuses is a set of HTTP statuses, as inclusive ranges.
type Statuses [][2]int

// Has reports whether status is in the set.
func (s Statuses) Has(status int) bool {
	for _, span := range s {
		if span[0] <= status && status <= span[1] {
			return true
		}
	}
	return false
}
