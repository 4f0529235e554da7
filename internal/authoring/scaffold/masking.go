package scaffold

import (
	"errors"
	"html"
	"regexp"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/scaffold/survey"
	"github.com/pollux-engine/pollux/internal/lib/mask"
)

var (
	declaredEncoding = regexp.MustCompile(`^(\s*<\?xml[^>]*\sencoding\s*=\s*["'])[^"']*`)

	formField  = regexp.MustCompile(`(?i)<(?:input|meta)\s(?:"[^"]*"|'[^']*'|[^>"'])*>`)
	fieldName  = regexp.MustCompile(`(?i)\s(?:name|id|type)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)`)
	fieldValue = regexp.MustCompile(`(?i)(\s(?:value|content)\s*=\s*)("[^"]+"|'[^']+'|[^\s>"']+)`)

	jsonStart  = regexp.MustCompile(`^\s*(?:\{|\[\s*[^A-Za-z])`)
	jsonHidden = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\w.+-]*\*\*\*[\w.+*-]*`) // or a string, to pass over

	// These find the values of a reply, each between its delimiters.
	markupValue = regexp.MustCompile(`>[^<>]+<|"[^"<>]*"`)
	otherValue  = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|[^\s,;|:"{}\[\]]+`)
)

// replyMasker hides the secrets of a reply, so that none can reach a file.
type replyMasker struct {
	known mask.Secrets
	names mask.Names
}

// newMasker returns a masker for the password, and for the secrets in the request and in the reply.
func (o Options) newMasker(s source) *replyMasker {
	m := &replyMasker{names: mask.Names{Exact: o.SecretNames}}
	m.known.Learn(append(mask.Named(s.text, m.names), o.Device.Password)...)
	for _, secret := range s.Secrets {
		m.known.Learn(secret.value)
		m.known.Learn(mask.Named(secret.value, m.names)...)
	}
	for _, h := range s.plain.Headers {
		m.known.Learn(mask.Named(h.Key+": "+h.Value, m.names)...) // each cookie, and the password of Basic
	}
	return m
}

func (m *replyMasker) text(text string) string { return m.known.Masker().ExceptMeasures(text, m.names) }

// survey returns the masked reply, and what that holds.
func (m *replyMasker) survey(reply string, taken []string) (string, *survey.Survey, error) {
	reply = declaredEncoding.ReplaceAllString(strings.TrimLeft(reply, "\r\n"), "${1}UTF-8")
	if survey.IsMetrics(reply) {
		reply = m.metrics(reply)
	} else {
		reply = m.text(formField.ReplaceAllStringFunc(reply, m.formField))
	}
	reply = quoteHidden(reply)
	found, err := survey.Read(reply, taken...)
	if legible, ok := errors.AsType[*survey.UnmaskedError](err); ok {
		reply = quoteHidden(m.labelled(reply, legible.Secrets))
		found, err = survey.Read(reply, taken...)
	}
	return reply, found, err
}

// quoteHidden keeps JSON valid where a number has been hidden as the copy of a secret.
func quoteHidden(reply string) string {
	if !jsonStart.MatchString(reply) || !strings.Contains(reply, mask.Hidden) {
		return reply
	}
	return jsonHidden.ReplaceAllStringFunc(reply, func(found string) string {
		if found[0] == '"' {
			return found
		}
		return `"` + mask.Hidden + `"`
	})
}

// metrics masks only labels and comments, since a sample is no secret whatever its name. Of series that differed only
// in a secret, it keeps the first.
func (m *replyMasker) metrics(reply string) string {
	var result strings.Builder
	masker, seen := m.known.Masker(), map[string]bool{}
	for line := range strings.Lines(reply) {
		switch from, to := strings.IndexByte(line, '{'), strings.LastIndexByte(line, '}')+1; {
		case strings.HasPrefix(strings.TrimSpace(line), "#"):
			line = masker.Copies(line)
		case 0 <= from && from < to:
			series := line[:from] + masker.Text(line[from:to], m.names)
			if seen[series] && strings.Contains(series, mask.Hidden) {
				continue
			}
			seen[series], line = true, series+line[to:]
		}
		result.WriteString(line)
	}
	return result.String()
}

// formField hides the value in a page's tag whose name, id or type is a secret name.
func (m *replyMasker) formField(tag string) string {
	for _, name := range fieldName.FindAllStringSubmatch(tag, -1) {
		if m.names.Secret(strings.Trim(name[1], `"'`)) {
			return fieldValue.ReplaceAllString(tag, `$1"`+mask.Hidden+`"`)
		}
	}
	return tag
}

// labelled hides the secrets that only a survey finds, as in the cell beside <td>Password</td>. One that is too short
// to hide everywhere is hidden where it next follows its label.
func (m *replyMasker) labelled(reply string, secrets map[string][]string) string {
	values := otherValue
	if strings.HasPrefix(strings.TrimSpace(reply), "<") {
		values = markupValue
	}
	for label, texts := range secrets {
		m.known.Learn(texts...)
		left := map[string]int{}
		for _, text := range texts {
			left[text]++
		}
		start := max(0, strings.Index(reply, label)-1) // with its opening quote
		reply = reply[:start] + values.ReplaceAllStringFunc(reply[start:], func(found string) string {
			text := strings.TrimSpace(html.UnescapeString(strings.Trim(found, `<>"`)))
			left[text]--
			if left[text] < 0 {
				return found
			} else if found[0] == '>' {
				return ">" + mask.Hidden + "<"
			}
			return `"` + mask.Hidden + `"`
		})
	}
	return m.known.Masker().Copies(reply)
}
