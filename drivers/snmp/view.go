package snmp

import (
	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/protocols"
)

// Viewer presents SNMP traffic in the Stream Viewer.
type Viewer struct{}

// View implements [driver.Viewer].
func (Viewer) View(*protocols.Protocol, *protocols.Operation) driver.View { return view{} }

type view struct{}

func (view) Secrets(driver.Message) []string { return nil }

func (view) Describe(m driver.Message, _ driver.Masker) driver.Description {
	_, p, _ := pduOf(m.Traffic)
	return driver.Description{StatusLine: p.Kind.String()}
}
