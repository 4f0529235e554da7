// Package librarytest has only tests. They run the built-in protocols and the examples through the real engine,
// against real servers and mocks on loopback.
package librarytest
