package lineage

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
)

// version makes a protocol of words: 1=heat is a number, 1=heat:text, 1=heat:write, 100=fans[101,102] is a table, and
// a word without = is the protocol's name.
func version(t *testing.T, words string) *protocols.Protocol {
	name, params := "P", ""
	for word := range strings.FieldsSeq(words) {
		id, rest, isParam := strings.Cut(word, "=")
		param, columns, isTable := strings.Cut(strings.TrimSuffix(rest, "]"), "[")
		param, kind, _ := strings.Cut(param, ":")
		inner := map[string]string{
			"":      "<Type>read</Type><Interprete><Type>double</Type></Interprete>",
			"text":  "<Type>read</Type>",
			"write": "<Type>write</Type><Interprete><Type>double</Type></Interprete>",
		}[kind]
		if isTable {
			inner = `<Type>array</Type><ArrayOptions index="0">`
			for i, column := range strings.Split(columns, ",") {
				inner += fmt.Sprintf(`<ColumnOption idx="%d" pid="%s"/>`, i, column)
			}
			inner += "</ArrayOptions>"
		}
		if isParam {
			params += fmt.Sprintf(`<Param id="%s"><Name>%s</Name>%s</Param>`, id, param, inner)
		} else {
			name = word
		}
	}
	xml := "<Protocol><Name>" + name + "</Name><Type>virtual</Type><Params>" + params + "</Params></Protocol>"
	p, findings := protocols.LoadFS(fstest.MapFS{"p.xml": {Data: []byte(xml)}}, "p.xml")
	require.NotNil(t, p, "%v", findings)
	return p
}

func everything(*protocols.Param) bool { return true }

func TestWhenAnIdMeansAnotherParameter(t *testing.T) {
	const fans = "100=fans[101,102] 101=fan:text "
	for _, c := range []struct{ before, after, reason string }{
		{"1=heat", "1=heat 2=rate", ""},
		{"1=heat", "1=temperature", ""},
		{"1=heat", "1=HEAT Q", ""},
		{"1=heat 2=heat:write", "1=warmth 2=heat:write", ""},
		{"1=heat", "2=heat", ""},
		{"1=heat", "1=rate 2=Heat", "heat now has id 2"},
		{"1=heat 2=rate", "1=rate", "rate had id 2"},
		{"1=heat", "1=heat:text", "it is text, and heat was a number"},
		{"1=heat", "1=heat:write", "it is a number to write, and heat was a number"},
		{"1=heat", "1=rate Q", "heat was in the protocol P"},
		{fans + "102=state", "100=coolers[101,102] 101=fan:text 102=state", ""},
		{fans + "102=state", fans + "102=health 200=psus[201,202] 201=psu:text 202=state", ""},
		{fans + "102=state", "100=fans[101] 101=fan:text 102=state", "it is a number, and state was a number in a column"},
		{fans + "102=state", "100=fans[101] 101=fan:text 200=psus[201,102] 201=psu:text 102=state", "it is in psus, and state was in fans"},
	} {
		var reasons []string
		for _, reuse := range Compare(version(t, c.before), version(t, c.after)) {
			reasons = append(reasons, reuse.Reason)
		}
		assert.Equal(t, c.reason, strings.Join(reasons, "; "), "%s -> %s", c.before, c.after)
	}
}

func TestGenerationsThroughManyVersions(t *testing.T) {
	var l Lineage
	for _, step := range []struct {
		version string
		want    Generations
	}{
		{"1=heat", nil},
		{"1=warmth", nil},
		{"1=warmth 2=heat", nil},
		{"1=rate 3=warmth", Generations{1: 1}},
		{"1=speed 3=warmth", Generations{1: 1}},
		{"3=warmth", nil},
		{"1=load 2=heat", Generations{1: 2}}, // an id that was free for a while is no rename
		{"1=warmth", nil},
		{"1=speed 2=noise", Generations{1: 1, 2: 1}},
	} {
		p := version(t, step.version)
		l, _ = l.Follow(p, everything)
		assert.Equal(t, step.want, l.Generations(), step.version)
		again, reuses := l.Follow(p, everything)
		assert.True(t, again.Equal(l) && reuses == nil, step.version)
	}
}

func TestOnlyParametersThatHaveHadDataAreKept(t *testing.T) {
	nothing := func(*protocols.Param) bool { return false }
	l, _ := Lineage{}.Follow(version(t, "1=heat 2=rate"), nothing)
	assert.Zero(t, l)
	l, _ = l.Follow(version(t, "1=heat 2=rate"), func(p *protocols.Param) bool { return p.ID == 1 })
	l, _ = l.Follow(version(t, "1=rate 2=heat"), nothing)
	assert.Equal(t, Generations{1: 1}, l.Generations())
	assert.Len(t, l.Current, 1)
}
