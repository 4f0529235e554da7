package document

import (
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/antchfx/xpath"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/protocols/value"
)

func mustXPath(t require.TestingT, text string) *XPath {
	p, err := CompileXPath(text)
	require.NoError(t, err, text)
	return p
}

// freshXPath leaves any path to the xpath package, newly compiled.
func freshXPath(text string) *XPath {
	return &XPath{text: text, expressions: sync.Pool{New: func() any { return xpath.MustCompile(text) }}}
}

func indexes(t require.TestingT, p *XPath, n XMLNode) (all []int32) {
	nodes, err := p.FindAll(nil, n)
	require.NoError(t, err)
	for _, node := range nodes {
		all = append(all, node.index)
	}
	return all
}

func requireSameAsXPath(t require.TestingT, nodes []XMLNode, texts ...string) {
	paths, values := make([]*XPath, len(texts)), make([]value.Value, len(texts))
	for i, text := range texts {
		paths[i] = mustXPath(t, text)
	}
	together := NewXPaths(paths...)
	for _, n := range nodes {
		require.NoError(t, together.Read(n, values))
		for i, text := range texts {
			want, err := freshXPath(text).Value(n)
			require.NoError(t, err)
			require.Equal(t, want, values[i], "%s from node %d", text, n.index)
		}
	}
	for i, text := range texts {
		for _, n := range nodes {
			want := indexes(t, freshXPath(text), n)
			require.Equal(t, want, indexes(t, paths[i], n), "%s from node %d", text, n.index)
			first, ok, err := paths[i].Find(n)
			require.NoError(t, err)
			require.Equal(t, len(want) > 0, ok, text)
			require.True(t, !ok || first.index == want[0], text)
		}
	}
}

func drawNodes(t *rapid.T) []XMLNode {
	root := parseXML(t, drawXML(t))
	nodes, err := mustXPath(t, "//* | //@k").FindAll([]XMLNode{root}, root)
	require.NoError(t, err)
	return nodes[:min(len(nodes), 8)]
}

func TestPlainPathsAgreeWithXPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		paths := []string{".", "/"}
		for range 12 {
			paths = append(paths, pick(t, "", "", "/", "./", "../", "../../", "//", ".//")+several(t, 0, 2, "", func() string {
				return pick(t, "a", "b", "s:a") + pick(t, "", "", "[1]", "[2]", "[@id='1']", `[@s:id = "2"]`, "[a='1']", "[b='']") + "/"
			})+pick(t, "a", "b[2]", "s:a", "@id", "@s:id", "@xmlns", "text()"))
		}
		requireSameAsXPath(t, drawNodes(t), paths...)
	})
}

func TestSiblingCountsAgreeWithXPath(t *testing.T) {
	var doc XML // reused, as a poll does
	rapid.Check(t, func(t *rapid.T) {
		require.NoError(t, doc.Parse(drawXML(t)))
		nodes, err := mustXPath(t, "//*").FindAll([]XMLNode{doc.Root()}, doc.Root())
		require.NoError(t, err)
		text := "count(" + pick(t, "", "../", "../../") + "preceding-sibling::" + pick(t, "a", "b", "s:a") + ")" + pick(t, "", " + 1", "+20")
		path := mustXPath(t, text)
		require.NotNil(t, path.count)
		for _, n := range nodes {
			want, err := freshXPath(text).Value(n)
			require.NoError(t, err)
			got, err := path.Value(n)
			require.NoError(t, err)
			require.Equal(t, want, got, "%s from node %d", text, n.index)
		}
	})
}

func TestAnEvaluationLeavesNothingBehind(t *testing.T) {
	var paths []*XPath
	for _, text := range []string{
		"count(.//a)", "*[last()]", "(//a)[2]", "a = b", "a > 1", "a or b", "not(a[2])", "string(a | b)", "concat(a, '-', @id)", "ancestor::a",
		"boolean(following-sibling::*[1])", "sum(*/@id)", "normalize-space(.)", "name(*[position() < 3])", "preceding::b = 1", "(a)[last()] = 2",
		"a[b][1] != ''", "boolean(ancestor::a)", ".//b = 1", "boolean(a | b)",
	} {
		paths = append(paths, mustXPath(t, text))
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, n := range drawNodes(t) {
			for _, path := range paths {
				want, err := mustXPath(t, path.text).Value(n)
				require.NoError(t, err)
				got, err := path.Value(n)
				require.NoError(t, err)
				require.Equal(t, want, got, path.text)
			}
		}
	})
}

const rack = `<rack xmlns="urn:d" xmlns:s="urn:s" name="r1"><s:fan id="1">10</s:fan>
	<slot id="2"><w>1.5</w><n>18446744073709551615</n></slot> <slot id="3"><w>n/a</w><e/>a<![CDATA[&]]>b<!--c--></slot></rack>`

func TestXPathValues(t *testing.T) {
	slot, ok, err := mustXPath(t, "//slot[last()]").Find(parseXML(t, rack))
	require.True(t, ok, err)
	for path, want := range map[string]value.Value{
		"@id": value.Text("3"), "e": value.Text(""), "absent": {}, "text()": value.Text("a&b"), "comment()": value.Text("c"),
		"/*/@name": value.Text("r1"), "//n": value.Text("18446744073709551615"), "string(//n)": value.Text("18446744073709551615"),
		"//fan": {}, "//*[local-name()='fan']": value.Text("10"), "../s:*": value.Text("10"), "namespace-uri(../s:fan)": value.Text("urn:s"),
		"count(//slot)": value.Int(2), "count(../@*)": value.Int(1), "sum(//@id)": value.Int(6), "sum(//w)": {}, "number(w)": {},
		"@id > 2": value.Text("true"), "contains(@id, 3)": value.Text("true"), "name(..)": value.Text("rack"),
		"(w | ../s:fan)": value.Text("10"), "preceding-sibling::*": value.Text("10"), "preceding-sibling::*[1]/@id": value.Text("2"),
		"count(preceding-sibling::slot) + 1": value.Int(2), "concat(/rack/@name, '/', @id)": value.Text("r1/3"),
		"concat(@id, '/', /rack/@name, '/', w)": value.Text("3/r1/n/a"), "../slot[w > 1]/@id + @id": value.Int(5),
		"../slot[w > 1] and e": value.Text("true"), "concat(../slot[1]/@id, @id)": value.Text("23"),
		"concat(preceding::w, '/', @id)": value.Text("1.5/3"), "../slot[1]/@id < @id": value.Text("true"), "count(../s:*) * 2": value.Int(2),
		"string(preceding-sibling::*)": value.Text("10"), "count(/*[slot/w[1] = 1.5 and @name = 'r1'])": value.Int(1),
		"-../slot[1]/@id div 2": value.Int(-1), "concat(../*[2]/div, 'a/b[1]', @id)": value.Text("a/b[1]3"),
	} {
		got, err := mustXPath(t, path).Value(slot)
		require.NoError(t, err, path)
		assert.Equal(t, want, got, path)
	}
}

func TestXPathsThatDoNotCompile(t *testing.T) {
	for _, path := range []string{"", " ", "/a[", "/a]junk", "/a junk", "a) or (b", "a][b", "a/", "nosuch(a)", "$x", "a[@b='c]", "a\x00b", "a,b", "//processing-instruction()", "namespace::*"} {
		_, err := CompileXPath(path)
		assert.Error(t, err, path)
	}
}

func TestXPathFailuresAreErrors(t *testing.T) {
	root := parseXML(t, rack)
	_, err := mustXPath(t, "sum('x')").Value(root)
	require.ErrorContains(t, err, "cannot be evaluated")
	_, err = mustXPath(t, "//slot[matches(w, concat('(', @id))]").FindAll(nil, root)
	require.ErrorContains(t, err, "cannot be evaluated")
	_, _, err = mustXPath(t, "count(//slot)").Find(root)
	require.ErrorContains(t, err, "computes a value")
}

func TestXPathsAreSafeForConcurrentUse(t *testing.T) {
	var cache XPathCache
	var group sync.WaitGroup
	for i := range 4 {
		root := parseXML(t, "<r><b>"+strconv.Itoa(i)+"</b></r>")
		group.Go(func() {
			for range 500 {
				path, err := cache.Compile("/r/b > 1")
				assert.NoError(t, err)
				got, err := path.Value(root)
				assert.NoError(t, err)
				assert.Equal(t, value.Text(strconv.FormatBool(i > 1)), got)
			}
		})
	}
	group.Wait()
}

func TestXPathCacheIsBounded(t *testing.T) {
	var cache XPathCache
	for i := range 10_000 {
		text := "a" + strconv.Itoa(i)
		first, err := cache.Compile(text)
		require.NoError(t, err)
		again, _ := cache.Compile(text)
		require.Same(t, first, again)
	}
	assert.Less(t, len(cache.paths), 5000)
}

func TestUnionsAndLastAgreeWithXPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		requireSameAsXPath(t, drawNodes(t), "//a | //b", "*/a|//@id | //b[a]", "/*/* | /*", "//a[last()]", "*[last()]", "*/*[last() - 1]/*[last()]",
			"(//a)[last()]", ".//*[position() < last()]", "//*[a[last()]]", "ancestor::*[last()]", "//*/following-sibling::*[last()]", "//@*[last()]")
	})
}

func TestPathsOnManySiblingsTakeStepsInProportion(t *testing.T) {
	const pairs = 2000
	for text, want := range map[string]int{"/r/a | /r/b": 2 * pairs, "//a[. = '1']|/r/a|/r/c": pairs, "/r/a[last()]": 1, "//r//*": 2 * pairs} {
		root := parseXML(t, "<r>"+strings.Repeat("<a>1</a><b/>", pairs)+"</r>")
		assert.Len(t, indexes(t, mustXPath(t, text), root), want, text)
		assert.Less(t, root.doc.timeBudget.steps, 20*pairs, text)
	}
}

func TestAPathEndsWhenTheDocumentsTimeIsUp(t *testing.T) {
	for _, text := range []string{"/r/a[count(preceding-sibling::a) = 5]", "/r/a[. = /r]", "/r/a[count(../a) > 1]", "/r/a[position() > 1]"} {
		root := parseXML(t, "<r>"+strings.Repeat("<a>1</a>", 5000)+"</r>")
		timeBudget := &root.doc.timeBudget
		timeBudget.spent = time.Hour
		_, err := mustXPath(t, text).FindAll(nil, root)
		assert.ErrorContains(t, err, "takes too long", text)
		assert.LessOrEqual(t, timeBudget.steps, stepsPerCheck, text)
	}
}
