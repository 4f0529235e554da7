//go:build !linux

package trap

import "net"

func countOverflow(*net.UDPConn) {}

func readOverflow([]byte) (total uint32, ok bool) { return 0, false }
