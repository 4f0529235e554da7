package protocols_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// largeProtocol returns a protocol of about that many bytes, with every kind of item.
func largeProtocol(size int) string {
	const block = `<Params>
  <Param id="#0"><Name>body#</Name><Type>read</Type></Param>
  <Param id="#1" trending="true"><Name>level#</Name><Type>read</Type><Interprete><Type>double</Type><Sequence>div:10</Sequence></Interprete>
    <Display><Units>dB</Units><Decimals>1</Decimals></Display><Extract from="#0" json="level"/></Param>
  <Param id="#2"><Name>level#</Name><Type>write</Type></Param>
  <Param id="#3"><Name>table#</Name><Type>array</Type><ArrayOptions><ColumnOption idx="0" pid="#4" options=";save"/></ArrayOptions></Param>
  <Param id="#4"><Name>key#</Name><Type>read</Type></Param>
</Params>
<HTTP><Session id="#"><Connection id="1"><Request url="/level?to={id:#2}"/><Response><Content pid="#0"/></Response></Connection></Session></HTTP>
<Groups><Group id="#"><Condition>id:#1 != empty AND id:#1 > 5</Condition><Content><Session>#</Session></Content></Group></Groups>
<Triggers><Trigger id="#"><On id="#2">parameter</On><Time>change</Time><Content><Id>#</Id></Content></Trigger></Triggers>
<Actions><Action id="#"><On id="#">group</On><Type>execute</Type></Action></Actions>
<QActions><QAction id="#" triggers="#0"><![CDATA[protocol.fillArray(#3, JSON.parse(protocol.getParameter(#0)).rows);]]></QAction></QActions>
`
	var file strings.Builder
	for i := 1; file.Len() < size; i++ {
		file.WriteString(strings.ReplaceAll(block, "#", fmt.Sprint(i)))
	}
	return "<Protocol><Name>Large</Name>" + file.String() + "</Protocol>"
}

func BenchmarkLoad(b *testing.B) {
	for _, megabytes := range []int{1, 10} {
		clean := largeProtocol(megabytes << 20)
		for _, c := range [][2]string{{"clean", clean}, {"one line with mistakes", strings.NewReplacer("\n", "", "Units", "Unit").Replace(clean)}} {
			b.Run(fmt.Sprintf("%s/%d MB", c[0], megabytes), func(b *testing.B) {
				data := []byte(c[1])
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					p, _ := loadBytes(data)
					require.NotNil(b, p)
				}
			})
		}
	}
}
