package collector

import "runtime/debug"

// Settle gives back the memory that only the start of a process has needed: its garbage, and on Linux the pages of
// code that has run once.
func Settle() {
	debug.FreeOSMemory()
	releaseCode()
}
