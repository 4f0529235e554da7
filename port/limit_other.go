//go:build !unix

package port

import "math"

func openFileLimit() int { return math.MaxInt32 }

// fileLimit names the limit on open files.
func fileLimit() string { return "the system's limit on open sockets" }
