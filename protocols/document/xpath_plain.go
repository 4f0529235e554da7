package document

import (
	"regexp"
	"strconv"
	"strings"
)

// plainPath is an XPath of the kind that nearly all protocols use, such as /a/b[2]/c[@id='x']/@name, ../a or //a/text().
type plainPath struct {
	up       int  // how many parents up it starts, or fromDocument
	descends bool // its first step may be at any depth
	steps    []plainStep
}

const fromDocument = -1

// plainStep selects children or attributes by name. An element may have to pass one test.
type plainStep struct {
	kind     xmlKind
	name     string
	position int    // its position among its siblings of that name, from 1
	test     string // the child or @attribute that must equal want
	want     string
}

const plainName = `[A-Za-z_][\w.-]*(?::[A-Za-z_][\w.-]*)?`

var (
	plainElement = regexp.MustCompile(`^(` + plainName + `)(?:\[(?:([1-9]\d{0,8})|(@?` + plainName + `) ?= ?('[^']*'|"[^"]*"))\])?`)
	plainLeaf    = regexp.MustCompile(`^(?:@` + plainName + `|text\(\))$`)
)

// parsePlainPath returns nil for any other expression.
func parsePlainPath(text string) *plainPath {
	p := &plainPath{}
	if text == "." || text == "/" {
		p.parseStart(text)
		return p
	}
	for text = p.parseStart(text); ; {
		if plainLeaf.MatchString(text) {
			return p.withLeaf(text)
		}
		match := plainElement.FindStringSubmatch(text)
		if match == nil || match[2] != "" && p.descends && len(p.steps) == 0 {
			return nil
		}
		step := plainStep{kind: elementNode, name: match[1], test: match[3]}
		step.position, _ = strconv.Atoi(match[2]) // 0 without one
		if step.test != "" {
			step.want = match[4][1 : len(match[4])-1]
		}
		p.steps = append(p.steps, step)
		text = text[len(match[0]):]
		if text == "" {
			return p
		} else if text[0] != '/' {
			return nil
		}
		text = text[1:]
	}
}

// parseStart reads where the path starts, and returns its steps.
func (p *plainPath) parseStart(text string) string {
	switch {
	case strings.HasPrefix(text, "//"):
		p.up, p.descends = fromDocument, true
		return text[len("//"):]
	case strings.HasPrefix(text, ".//"):
		p.descends = true
		return text[len(".//"):]
	case strings.HasPrefix(text, "/"):
		p.up = fromDocument
		return text[len("/"):]
	}
	for ; strings.HasPrefix(text, "../"); p.up++ {
		text = text[len("../"):]
	}
	return strings.TrimPrefix(text, "./")
}

func (p *plainPath) withLeaf(text string) *plainPath {
	step := plainStep{kind: textNode}
	if name, ok := strings.CutPrefix(text, "@"); ok {
		step = plainStep{kind: attributeNode, name: name}
	}
	p.steps = append(p.steps, step)
	return p
}
