package protocols_test

import (
	"fmt"
	"testing/fstest"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// toy is the markup of a connection type that asks a device questions.
type toy struct{}

func (toy) Syntax() schema.Syntax {
	return schema.Syntax{Types: []string{"toy"}, Tags: []schema.Entries{
		schema.List("Toy", schema.Leaf("Question", schema.Text(), "what to ask the device",
			schema.Required(schema.Attr("id", schema.ID(), "a number that no other question has")),
			schema.Required(schema.Attr("pid", schema.ID(), "the parameter for the answer")))),
		schema.GroupItem("Question", "a question's id"),
	}}
}

func (toy) Load(b *protocols.Builder) {
	questions := b.Operations("question", b.Root.All("Toy", "Question"))
	for op, tag := range questions.All() {
		x := b.AddExchange(op, tag)
		x.Spec = tag.Text
		if answer := b.Scalar(tag.Attr("pid")); answer != nil {
			x.Outputs, x.Content = []*protocols.Param{answer}, answer
		}
	}
	b.GroupItem("Question", func(_ *protocols.Group, tag *protocols.Node) (item protocols.GroupItem) {
		if op := questions.Find(tag); op != nil {
			item.Operation, item.Exchanges = op, op.Exchanges
		}
		return item
	})
}

func ExampleMarkup() {
	files := fstest.MapFS{"toy.xml": {Data: []byte(`<Protocol>
  <Name>Toy</Name>
  <Type>toy</Type>
  <Params><Param id="1"><Name>level</Name><Type>read</Type></Param></Params>
  <Toy>
    <Question id="1" pid="1">LEVEL?</Question>
    <Question id="2" pid="1">POWER?</Question>
  </Toy>
  <Groups><Group id="1"><Content><Question>1</Question></Content></Group></Groups>
  <Timers><Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>`)}}

	protocol, findings := protocols.Language{Drivers: []protocols.Markup{toy{}}}.LoadFS(files, "toy.xml")
	for _, finding := range findings {
		fmt.Println(finding)
	}
	item := protocol.Groups[0].Items[0]
	fmt.Println(item.Operation, "sends", item.Exchanges[0].Spec, "and fills", item.Exchanges[0].Content.Name)
	// Output:
	// toy.xml:7:5: warning: nothing runs question 2; list it in a group, or remove it [unused]
	// question 1 sends LEVEL? and fills level
}
