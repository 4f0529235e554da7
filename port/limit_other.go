//go:build !unix

package port

// fileLimit names the limit on open files.
func fileLimit() string { return "the system's limit on open sockets" }
