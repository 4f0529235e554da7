package protocoltest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// edit is a new expectation for a step.
type edit struct{ step, expect *yaml.Node }

// update writes what the tests saw into the file, and reports whether that changed it.
func (s *suite) update(results []result) (bool, error) {
	edits, err := s.edits(results)
	if err != nil || len(edits) == 0 {
		return false, err
	}
	if s.builtIn != nil {
		return false, errors.New("a built-in protocol's tests cannot be updated; `pollux protocols copy` makes your own")
	}
	updated, err := s.edited(edits)
	if err != nil {
		return false, err
	}
	if findings := config.Decode(s.path, []byte(updated), &file{}).Findings(); findings.HasErrors() {
		return false, fmt.Errorf("%s is left as it was, since the update would break it: %s", s.path, findings[0].Message)
	}
	if now, err := s.read(filepath.Base(s.path)); err != nil || !bytes.Equal(now, s.data) {
		return false, fmt.Errorf("%s is left as it is, since it was saved while its tests ran", s.path)
	}
	return true, os.WriteFile(s.path, []byte(updated), 0o600)
}

// edits returns the expectations to rewrite. It skips a test that did not finish or lacked a reply, since its
// observations are not a valid baseline.
func (s *suite) edits(results []result) (edits []edit, err error) {
	for _, r := range results {
		if slices.ContainsFunc(r.mismatches, func(m mismatch) bool { return m.key == "" }) {
			continue
		}
		for _, c := range r.checkers {
			if _, old := member(c.step.YAML, "expect"); (len(c.mismatches) > 0 || c.want.IsNull()) && (c.step.YAML.Anchor != "" || isShared(old) || old != c.want.YAML) {
				return nil, fmt.Errorf("%s:%d: --update cannot rewrite an expectation that is shared through an anchor; write it out", s.path, c.step.YAML.Line)
			}
			if expect := c.rewritten(); expect != nil {
				edits = append(edits, edit{c.step.YAML, expect})
			}
		}
	}
	return edits, nil
}

func isShared(node *yaml.Node) bool {
	return node != nil && (node.Anchor != "" || node.Kind == yaml.AliasNode || slices.ContainsFunc(node.Content, isShared))
}

// edited replaces only the lines of the expectations. Where a step is written in braces, the library writes the whole
// file, which keeps the comments but not the blank lines.
func (s *suite) edited(edits []edit) (updated string, err error) {
	original := s.document.Text()
	if slices.ContainsFunc(edits, func(e edit) bool { return e.step.Style&yaml.FlowStyle != 0 }) {
		updated, err = s.dumpEdited(edits)
	} else {
		updated, err = splice(strings.ReplaceAll(original, "\r\n", "\n"), edits)
	}
	if strings.Contains(original, "\r\n") {
		updated = strings.ReplaceAll(updated, "\n", "\r\n")
	}
	if len(original) != len(s.data) {
		updated = "\ufeff" + updated
	}
	return updated, err
}

func (s *suite) dumpEdited(edits []edit) (string, error) {
	for _, e := range edits {
		if key, _ := member(e.step, "expect"); key != nil {
			e.step.Content[slices.Index(e.step.Content, key)+1] = e.expect
		} else {
			add(e.step, text("expect"), e.expect)
		}
	}
	lines := strings.SplitAfter(s.document.Text(), "\n")
	body, err := dump(s.document.Root)
	var head string // the library gives the opening comments to the document, which is not at hand
	for _, line := range lines[:s.document.Root.Line-1] {
		if !strings.Contains(body, strings.TrimSpace(line)) || strings.TrimSpace(line) == "" {
			head += strings.TrimRight(line, "\r\n") + "\n"
		}
	}
	return head + body, err
}

func dump(node *yaml.Node) (string, error) {
	data, err := yaml.Dump(node, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1), yaml.WithUnicode(true))
	return string(data), err
}

func splice(original string, edits []edit) (string, error) {
	lines := strings.Split(original, "\n")
	slices.SortFunc(edits, func(a, b edit) int { return b.step.Line - a.step.Line })
	for _, e := range slices.CompactFunc(edits, func(a, b edit) bool { return a.step == b.step }) {
		last := e.step.Content[len(e.step.Content)-2]
		indent := strings.Repeat(" ", last.Column-1)
		name, lead, from := text("expect"), indent, endOf(lines, last)
		to := from
		if key, old := member(e.step, "expect"); key != nil {
			from, to, lead = key.Line-1, endOf(lines, key), lines[key.Line-1][:len(indent)]
			name.LineComment = key.LineComment
			if old.Kind == yaml.ScalarNode {
				name.LineComment += old.LineComment
			}
		}
		block, err := dump(mapping(0, name, withoutLastComments(e.expect)))
		if err != nil {
			return "", err
		}
		block = lead + strings.ReplaceAll(strings.TrimRight(block, "\n"), "\n", "\n"+indent)
		lines = slices.Replace(lines, from, to, strings.ReplaceAll(block, "\n"+indent+"\n", "\n\n"))
	}
	return strings.Join(lines, "\n"), nil
}

// endOf returns the index of the line after the last that holds something of a key's value.
func endOf(lines []string, key *yaml.Node) int {
	end := key.Line
	for i := end; i < len(lines); i++ {
		content := strings.TrimSpace(lines[i])
		if content == "" || content[0] == '#' {
			continue
		}
		if column := 1 + strings.Index(lines[i], content); column < key.Column || column == key.Column && !strings.ContainsAny(content[:1], "-]}") {
			break
		}
		end = i + 1
	}
	return end
}

// withoutLastComments drops the comments after a node's last line, which stay in the file where they are.
func withoutLastComments(node *yaml.Node) *yaml.Node {
	for last := node; ; last = last.Content[len(last.Content)-1] {
		last.FootComment = ""
		if len(last.Content) == 0 {
			return node
		} else if last.Kind == yaml.MappingNode {
			last.Content[len(last.Content)-2].FootComment = ""
		}
	}
}
