package qactions_test

import (
	"strings"
	"testing"

	"github.com/dop251/goja"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/protocols/value"
)

func jsonText(depth int) *rapid.Generator[string] {
	leaf := rapid.SampledFrom(strings.Fields(`null true false 0 -0 -0.0 1.50 1e2 -1E-400 1e400 1e20 9007199254740992 123456789012345678.0 0.1234567890123456789
		"" "é" "\u00e9\n" "\ud83d\ude00" "\ud800" "a-string-longer-than-sixteen-bytes"`))
	if depth == 0 {
		return leaf
	}
	key := rapid.SampledFrom(strings.Fields(`"a" "\u0061" "b" "2" "1" "01" "" "é" "__proto__" "constructor" "toString" "length"`))
	inner := jsonText(depth - 1)
	return rapid.Custom(func(t *rapid.T) string {
		items := rapid.SliceOfN(inner, 0, 4).Draw(t, "items")
		switch rapid.IntRange(0, 5).Draw(t, "kind") {
		case 0:
			return leaf.Draw(t, "leaf")
		case 1:
			return "[" + strings.Join(items, " , ") + "]"
		case 2:
			items = append(items, rapid.SliceOfN(leaf, 44, 50).Draw(t, "many")...)
		}
		for i := range items {
			items[i] = key.Draw(t, "key") + ":" + items[i]
		}
		return "{" + strings.Join(items, ",") + "}"
	})
}

// The first probes get lazy objects. The others use features that need plain ones.
func jsonProbes() []string {
	return []string{
		`return parse()`,
		`const v = parse(); return [v?.a, v?.[1], v?.["é"], v?.a === v?.a, typeof v?.toString, v?.constructor === Object, v?.missing]`,
		`const v = Object(parse()), kept = v.a; v.c = 1; v[0] = 2; v.b = 3; delete v[1]; v.toString = 4; return [v, kept === v.a]`,
		`const v = Object(parse()), seen = []; for (const k in v) { seen.push(k); if (!(v instanceof String)) delete v.b } return seen`,
		`const v = Object(parse()); return [{...v}, Object.entries(v), "a" in v, Object.hasOwn(v, "b"), Object.getOwnPropertyDescriptor(v, "a"), Object.create(v).a]`,
		`const v = parse(); return [Object.isFrozen(v), Object.prototype.toString.call(v), v instanceof Object, [v].flat(3), Array.isArray(v) && v.reverse().concat(v)]`,
		`const seen = []; return [parse(function (k, v) { seen.push(k, Array.isArray(this)); return k === "b" || k === "1" ? undefined : v ?? "none" }), seen]`,
		`const v = Object.freeze(parse()); try { v.a = 1 } catch (e) { return [e.name, Object.isFrozen(v), v] }`,
		`const v = Object(parse()), s = Symbol(); v[s] = 1; Object.defineProperty(v, "z", {get() { return this === v }}); return [v[s], v.z, v.__proto__ === Object.prototype]`,
	}
}

func TestJSONParseAgreesWithGojas(t *testing.T) {
	pool, vm := inProcess(t), goja.New()
	type pair struct {
		ours   *element
		theirs goja.Callable
	}
	var pairs []pair
	for _, probe := range jsonProbes() {
		function := `(text => { "use strict"; const parse = reviver => JSON.parse(text, reviver);
			const dump = v => Object(v) !== v ? typeof v + (Object.is(v, -0) ? "-0" : v) : (Array.isArray(v) ? "[" : "{") + Object.keys(v).map(k => k + ":" + dump(v[k])) + "}";
			try { return dump((() => {` + probe + `})()) } catch (e) { return e.name } })`
		compiled, err := vm.RunString(function)
		require.NoError(t, err)
		theirs, _ := goja.AssertFunction(compiled)
		pairs = append(pairs, pair{usual(t, `protocol.setParameter("out", `+function+`(protocol.getParameter(1)))`).on(pool), theirs})
	}
	rapid.Check(t, func(t *rapid.T) {
		text := jsonText(3).Draw(t, "text")
		for i, p := range pairs {
			want, err := p.theirs(nil, vm.ToValue(text))
			require.NoError(t, err)
			p.ours.values[p.ours.ParamByID(1)] = value.Text(text)
			require.NoError(t, p.ours.fire("a"))
			require.Equal(t, want.String(), p.ours.out(), jsonProbes()[i])
		}
	})
}

func TestJSONParseLimits(t *testing.T) {
	expect(t, [][2]string{
		{`try { JSON.parse("[".repeat(4e6)) } catch (e) { return e.name }`, `"SyntaxError"`},
		{`return JSON.parse("\ufeff[123456789012345678901234567890,-9007199254740993]\0").map(n => typeof n + n)`,
			`["bigint123456789012345678901234567890","bigint-9007199254740993"]`},
		{`return Array.from({length: 9}, (_, i) => JSON.parse('{"n":' + i + '}')).map(o => o.n).join("")`, `"012345678"`},
	}...)
}
