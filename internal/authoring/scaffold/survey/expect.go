package survey

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
)

// isEnvelope reports whether a name is likely to appear in a device's error reply too.
func isEnvelope(name string) bool {
	return slices.Contains([]string{
		"", "status", "state", "code", "error", "errors", "message", "msg", "success", "ok", "id", "jsonrpc", "version", "time", "timestamp",
		"type", "response", "reply", "root", "envelope", "header", "body", "password", "user", "username",
	}, strings.Join(split(name), ""))
}

// expectation returns a regular expression that this reply matches, and that a sign-in page or an error reply would
// not. It requires only one name, the outermost that is specific to this reply, since any field may be missing from the
// next reply.
func (w *walker) expectation(text string) string {
	var candidates []string
	for _, name := range w.stableNames() {
		quoted := regexp.QuoteMeta(name)
		switch w.Format {
		case protocols.JSON:
			quoted = `"` + quoted + `"\s*:`
		case protocols.XPath:
			quoted = `[<:]` + quoted + `[\s/>]`
		case protocols.Regex:
			candidates = append(candidates, `\b`+quoted+` *[:=]`)
		case protocols.HTML:
			candidates = append(candidates, `>\s*`+quoted)
		case protocols.CSV:
			quoted = `(?i)` + quoted
		case protocols.Metric:
			quoted = `(?m)^` + quoted + `\b`
		}
		candidates = append(candidates, quoted)
	}
	switch {
	case w.Format == protocols.Metric:
		candidates = append(candidates, `(?m)^(?:# TYPE |[\w:]+\{)`)
	case w.Lines:
		candidates = append(candidates, `^\s*(?:[\[{]|$)`)
	case w.Format == protocols.JSON:
		candidates = append(candidates, `^\s*\[`)
	}
	for _, candidate := range candidates[:min(len(candidates), 20)] {
		if regexp.MustCompile(candidate).MatchString(text) {
			return candidate
		}
	}
	return ""
}

// stableNames returns names that the next reply will have too, the best first. Names inside a list do not qualify,
// since the list may be empty next time.
func (w *walker) stableNames() (names []string) {
	var paths []path
	for _, f := range w.Fields {
		if f.TextReason != noValueReason && f.Type != Secret {
			paths = append(paths, f.steps)
		}
	}
	for _, t := range w.Tables {
		switch {
		case t.outer != nil:
		case w.Format == protocols.CSV || w.Format == protocols.HTML:
			for _, f := range t.Columns[1:] {
				names = append(names, f.steps.lastName())
			}
		case w.Format == protocols.XPath:
			paths = append(paths, t.steps[:len(t.steps)-1])
		default:
			paths = append(paths, t.steps)
		}
	}
	var general []string
	for _, p := range paths {
		own := slices.DeleteFunc(p.names(), isEnvelope)
		names, general = append(names, own[:min(1, len(own))]...), append(general, p.lastName())
	}
	if w.Format == protocols.CSV || w.Format == protocols.HTML { // without quotes or brackets, a short name is in any text
		slices.SortStableFunc(names, func(a, b string) int { return min(len(b), 5) - min(len(a), 5) })
	}
	return slices.DeleteFunc(slices.Compact(append(names, general...)), func(name string) bool { return !isWritable(name) || name != strings.TrimSpace(name) })
}
