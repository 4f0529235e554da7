// Package fixedseed makes property tests repeatable. A test package that uses rapid imports it for its side effect.
// To try other inputs, run "go test -rapid.seed=N", where 0 picks a random seed.
package fixedseed

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
