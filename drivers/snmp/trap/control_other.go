//go:build !linux

package trap

import (
	"net"
	"net/netip"
)

func askForControl(*net.UDPConn) {}

func readControl([]byte) control { return control{} }

func controlFrom(netip.Addr) []byte { return nil }
