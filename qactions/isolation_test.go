package qactions_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// everything collects the objects that a script can reach: through properties, getters and prototypes,
// starting from the global object and from a sample of each kind of value.
const everything = `
	const tagged = (strings => strings)` + "`a${1}b`" + `, samples = [
		function* () {}, (function* () {})(), async () => {}, (async () => {})(), (function () { return arguments })(), class {},
		[].keys(), "a"[Symbol.iterator](), "a".matchAll(/a/g), new Map().keys(), new Set().keys(), [].keys().take(1), Iterator.from({next() {}}),
		/(?<a>a)/.exec("a"), XML.parse("<a/>"), JSON.parse("{}"), CSV.parse("a\n1"), new URLSearchParams().keys(), new Uint8Array(1), (() => {}).bind(),
	];
	try { protocol.getParameter(0) } catch (e) { samples.push(e) }
	const all = new Set([globalThis, protocol, tagged, samples]);
	for (const object of all) {
		const found = [Object.getPrototypeOf(object)];
		for (const key of Reflect.ownKeys(object)) {
			const {value, get, set} = Object.getOwnPropertyDescriptor(object, key);
			found.push(value, get, set);
			try { if (key !== "state") found.push(object[key]) } catch {}
		}
		for (const value of found) if (Object(value) === value) all.add(value);
	}`

func TestNothingThatARunReachesOutlastsIt(t *testing.T) {
	c := usual(t, everything+`
		const {ownKeys, set, defineProperty, deleteProperty, setPrototypeOf, apply} = Reflect, {push, reverse, fill} = [], list = [...all];
		const shape = list.map(object => ownKeys(object).map(key => {
			const {value} = Object.getOwnPropertyDescriptor(object, key);
			return String(key) + (Object(value) === value ? "" : String(value));
		}) + Object.getPrototypeOf(object)?.constructor?.name);
		protocol.setParameter("out", list.length + " " + crypto.md5(shape.join()));
		const attempt = f => { try { f() } catch {} };
		if (protocol.getParameter(1)) for (const object of list) {
			for (const key of ["mark", 0, ...ownKeys(object)]) {
				attempt(() => set(object, key, 0));
				attempt(() => defineProperty(object, key, {value: 1}));
				attempt(() => deleteProperty(object, key));
			}
			for (const method of [push, reverse, fill]) attempt(() => apply(method, object, ["mark"]));
			attempt(() => { object.mark = 1 });
			attempt(() => setPrototypeOf(object, null));
		}`)
	pool := inProcess(t)
	before, vandal, after := c.on(pool), c.on(pool), c.on(pool)
	vandal.values[c.ParamByID(1)] = value.Text("yes")
	require.NoError(t, before.fire("a"))
	require.NoError(t, vandal.fire("a"))
	require.NoError(t, after.fire("a"))
	assert.Regexp(t, `^\d{4} `, before.out())
	assert.Equal(t, before.out(), after.out())
}

func TestLeftoversAreNotSeenByTheNextRun(t *testing.T) {
	pool := inProcess(t)
	for _, code := range []string{
		`globalThis.n = (globalThis.n ?? 0) + 1; return n`,
		`(0, eval)("var m = (typeof m === 'undefined' ? 0 : m) + 1"); return m`,
		`return Function("k = (this.k ?? 0) + 1; return k")()`,
		`const r = /a/g; r.test("aaa"); return r.lastIndex`,
		`const original = JSON; globalThis.JSON = {stringify: () => 1}; return original.parse("0")`,
		`class A extends function () { return Math } { #n = 1; static n() { return Math.#n } }; try { new A(); return A.n() } catch { return 1 }`,
	} {
		e := usual(t, `const v = (() => {`+code+`})(); protocol.setParameter("out", JSON.stringify(v))`).on(pool)
		for range 2 {
			require.NoError(t, e.fire("a"), code)
			assert.Equal(t, "1", e.out(), code)
		}
	}
}

func TestPromiseJobsEndWithTheirRun(t *testing.T) {
	pool := inProcess(t)
	c := usual(t, `const e = Error(); e.toString = () => { Promise.resolve().then(() => protocol.log("mine")); return "" }; throw e`,
		`Promise.resolve().then(() => protocol.log("cut")); protocol.checkTrigger(7)`, "return")
	first, second := c.on(pool), c.on(pool)
	first.onTrigger = func() error { return qactions.ErrAbandon }
	for _, trigger := range []string{"a", "b"} {
		require.Error(t, first.fire(trigger))
		require.NoError(t, second.fire("c"))
	}
	assert.Equal(t, []string{"log mine", "trigger 7"}, first.calls)
	assert.Empty(t, second.calls)
}

func TestOrdinaryCodeWorksWithFrozenBuiltIns(t *testing.T) {
	expect(t, [][2]string{
		{`class MyError extends Error { constructor() { super(); this.name = "MyError"; this.message = "m" } }; throw new MyError()`, `MyError: m`},
		{`const o = {}; o.toString = () => "mine"; o.valueOf = o.toString; return "" + o`, `"mine"`},
		{`function Foo() {}; Foo.prototype = Object.create(Array.prototype); Foo.prototype.constructor = Foo; Foo.prototype.push = () => 1; Foo.call = 2;
			return [new Foo().constructor.name, new Foo().push(), Foo.call]`, `["Foo",1,2]`},
		{`const counts = {}; for (const w of ["constructor", "hasOwnProperty"]) counts[w] = 1; return Object.assign(JSON.parse("{}"), counts)`, `{"constructor":1,"hasOwnProperty":1}`},
		{`const d = new Date(0); d.toJSON = () => "then"; const list = []; list.keys = 1; return [d, list.keys]`, `["then",1]`},
		{`const o = {}; o[Symbol.iterator] = function* () { yield 1 }; const keys = []; for (const k in {a: 1}) keys.push(k); return [...o, keys]`, `[1,["a"]]`},
		{`return ["a,b".split(/,/), "aXb".replace(/x/i, "-"), [3, 1].toSorted()]`, `[["a","b"],"a-b",[1,3]]`},
		{`Array.prototype.map = null`, `TypeError: Cannot assign to 'map': built-in objects are read-only`},
	}...)
}

func TestSourceMapCommentsReadNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bad.map")
	require.NoError(t, os.WriteFile(path, []byte("reading this would fail the compilation"), 0o600))
	comment := "//# sourceMappingURL=file://" + filepath.ToSlash(path)
	e := usual(t, `protocol.setParameter("out", eval("1\n`+comment+`") + Function("return 1\n`+comment+`")())`+"\n"+comment).on(inProcess(t))
	require.NoError(t, e.fire("a"))
	assert.Equal(t, "2", e.out())
}
