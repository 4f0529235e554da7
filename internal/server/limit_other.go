//go:build !unix

package server

import "math"

func openFileLimit() uint64 { return math.MaxUint64 }
