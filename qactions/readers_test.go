package qactions_test

import "testing"

func TestScriptsReadRepliesAsExtractsDo(t *testing.T) {
	expect(t, [][2]string{
		{`return JSON.parse('{"a":NaN,"b":[007,],"c":"x\x01y","d":1,"d":2,}')`, `{"a":null,"b":[7],"c":"x\u0001y","d":2}`},
		{`try { JSON.parse('{"a":7,') } catch (e) { return e.name }`, `"SyntaxError"`},
		{`return XML.parse("<a>R & D&deg;</a>").text`, `"R & D°"`},
		{`return HTML.parse("<TABLE><tr><td>1<td><b>2</b></table>").findAll("//td").map(n => n.name + n.text)`, `["td1","td2"]`},
		{`try { HTML.parse("<p class=") } catch (e) { return e.name }`, `"SyntaxError"`},
		{`return CSV.parse("Report,\n\nid | level\na | 1,5\n|\n")`, `[{"id":"a","level":"1,5"}]`},
		{`const [r] = CSV.parse("id,x,x\na,1,2\n"); try { r.x } catch (e) { return [r, e.message] }`,
			`[{"id":"a"},"the column \"x\" is repeated in the CSV header"]`},
		{`return Prometheus.parse('up 1\nheat{slot="a"} NaN\n')`, `[{"name":"up","labels":{},"value":1},{"name":"heat","labels":{"slot":"a"},"value":null}]`},
		{`return Prometheus.parse('up 1\nheat{slot="a"} 2.5\n', 'heat{slot="a"}').map(s => s.value)`, `[2.5]`},
		{`return [["<html>"], ["up 1", "up{"]].map(a => { try { Prometheus.parse(...a) } catch (e) { return e.name } })`, `["SyntaxError","SyntaxError"]`},
	}...)
}

func TestAnXMLMethodActsOnItsOwnReceiver(t *testing.T) {
	expect(t, [][2]string{
		{`const [a, b] = XML.parse('<r><p id="1"/><p id="2"/></r>').findAll("/r/p"); return [a, a, b, a].map(n => n.attr("id"))`, `["1","1","2","1"]`},
		{`const n = XML.parse("<a/>"); n.find("a"); return [{}, 1, undefined].map(o => { try { n.find.call(o, "a") } catch (e) { return e.name } })`,
			`["TypeError","TypeError","TypeError"]`},
		{`const all = XML.parse("<r>" + Array.from({length: 5000}, (_, i) => "<p>" + i + "</p>").join("") + "</r>").findAll("/r/p");
			return all.every((n, i) => n.text === String(i))`, `true`},
	}...)
}
