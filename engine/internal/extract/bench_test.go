package extract

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
)

// fieldsPlan reads a scalar for each path.
func fieldsPlan(t testing.TB, format protocols.Format, paths ...string) *Plan {
	from := &protocols.Param{}
	for _, path := range paths {
		from.Extracts = append(from.Extracts, &protocols.Param{Extract: &protocols.Extract{From: from, Format: format, Paths: []string{path}}})
	}
	plan, err := Compile(from)
	require.NoError(t, err)
	return plan
}

// tablePlan reads one table.
func tablePlan(t testing.TB, format protocols.Format, rows string, columns ...string) *Plan {
	from, table := &protocols.Param{}, &protocols.Param{Array: &protocols.ArrayOptions{}}
	from.Extracts, table.Extract = []*protocols.Param{table}, &protocols.Extract{From: from, Format: format, Paths: []string{rows}}
	for _, path := range columns {
		column := &protocols.Param{Table: table, Extract: &protocols.Extract{Format: format, Paths: []string{path}}}
		table.Array.Columns = append(table.Array.Columns, column)
	}
	plan, err := Compile(from)
	require.NoError(t, err)
	return plan
}

// numbered returns count copies of a pattern, each with its number in place of %.
func numbered(count int, pattern string) []string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(pattern, "%", strconv.Itoa(i))
	}
	return items
}

func repeated(count int, pattern, between string) string {
	return strings.Join(numbered(count, pattern), between)
}

func measure(b *testing.B, name string, plan *Plan, text string) {
	b.Run(name, func(b *testing.B) {
		result := plan.Read(text)
		for _, field := range result.Fields {
			require.False(b, field.Value.IsEmpty(), field.Err)
		}
		for _, table := range result.Tables {
			require.NotEmpty(b, table.Cells, table.Err)
			require.NotContains(b, table.Cells[:len(table.Param.Array.Columns)], Field{}.Value)
		}
		result.Release()
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		for b.Loop() {
			plan.Read(text).Release()
		}
	})
}

const (
	portColumns = "id name state inOctets utilization speed outOctets temperature mtu inPackets"
	jsonPort    = `{"id":"id-%","name":"name-%","state":"state-%","inOctets":5134982711%,"utilization":41.25,"speed":1000,` +
		`"outOctets":9034982711%,"temperature":63.5,"mtu":1500,"inPackets":1234982711%}`
	xmlPort = `<row><id>id-%</id><name>name-%</name><state>state-%</state><inOctets>5134982711%</inOctets><utilization>41.25</utilization>` +
		`<speed>1000</speed><outOctets>9034982711%</outOctets><temperature>63.5</temperature><mtu>1500</mtu><inPackets>1234982711%</inPackets></row>`
	csvPort = "id-%,name-%,state-%,5134982711%,41.25,1000,9034982711%,63.5,1500,1234982711%\r\n"
)

func BenchmarkTable(b *testing.B) {
	columns := strings.Fields(portColumns)
	for _, rows := range []int{100, 10_000, 100_000} {
		size := fmt.Sprint("/rows=", rows)
		xml := "<rows>" + repeated(rows, xmlPort, "") + "</rows>"
		measure(b, "json"+size, tablePlan(b, protocols.JSON, "@this", columns...), "["+repeated(rows, jsonPort, ",")+"]")
		measure(b, "nested-json"+size, tablePlan(b, protocols.JSON, "data.ports", "@key", "link.state", "in.octets", "in.rates.1", "out.octets"),
			`{"data": {"ports": {`+repeated(rows, `"p%": {"link": {"state": "up", "speed": 1000}, "in": {"octets": 5134982711%, `+
				`"rates": [1.5, 2.5]}, "out": {"octets": 9034982711%, "rates": [1.5, 2.5]}}`, ",\n")+"}}}")
		measure(b, "xml"+size, tablePlan(b, protocols.XPath, "/rows/row", columns...), xml)
		measure(b, "xml-attributes"+size, tablePlan(b, protocols.XPath, "//s:port", "@id", "../@name", "s:link/@state", "s:c[@dir='in']", "s:c[2]"),
			`<s:switch xmlns:s="urn:s" name="a">`+repeated(rows, `<s:port id="%" name="name-%"> <s:link state="up" speed="1000"/> `+
				`<s:c dir="in">5134982711%</s:c> <s:c dir="out">9034982711%</s:c> </s:port>`, "\n")+"</s:switch>")
		measure(b, "full-xpath"+size, tablePlan(b, protocols.XPath, "/rows/row[mtu > 0]", "id", "name", "inOctets + outOctets"), xml)
		measure(b, "csv"+size, tablePlan(b, protocols.CSV, "rows", columns...), strings.Join(columns, ",")+"\r\n"+repeated(rows, csvPort, ""))
		measure(b, "metric"+size, tablePlan(b, protocols.Metric, "octets", "@port", "@value"), repeated(rows, `octets{port="%"} 5134982711%`, "\n"))
		if rows <= 10_000 {
			measure(b, "html"+size, tablePlan(b, protocols.HTML, "//tr", "td[1]", "td[2]"), "<table>"+repeated(rows, "<tr><td>%<td>5134982711%", "")+"</table>")
		}
		measure(b, "regex"+size, tablePlan(b, protocols.Regex, "(?m)^port .*", `port (\d+)`, `in=(\d+)`), repeated(rows, "port % in=5134982711%", "\n"))
	}
}

func BenchmarkFields(b *testing.B) {
	measure(b, "json/status", fieldsPlan(b, protocols.JSON, strings.Fields(portColumns)...), repeated(1, jsonPort, ""))
	for _, count := range []int{500, 5000} {
		size := fmt.Sprint("/fields=", count)
		measure(b, "json"+size, fieldsPlan(b, protocols.JSON, numbered(count, "a.f%")...), `{"a":{`+repeated(count, `"f%":%`, ",")+"}}")
		measure(b, "json-queries"+size, fieldsPlan(b, protocols.JSON, numbered(count, `a.#(name=="f%").v`)...),
			`{"a":[`+repeated(count, `{"name":"f%","v":%}`, ",")+"]}")
		measure(b, "xml"+size, fieldsPlan(b, protocols.XPath, numbered(count, "/a/v[@name='f%']")...), "<a>"+repeated(count, `<v name="f%">%</v>`, "")+"</a>")
		measure(b, "csv"+size, fieldsPlan(b, protocols.CSV, numbered(count, "f%")...), repeated(count, "f%", ",")+"\n"+repeated(count, "%", ","))
	}
}
