package qactions

import _ "embed" // for the typings

//go:embed pollux.d.ts
var typings string

// Typings returns pollux.d.ts, which describes the script API to an editor.
func Typings() []byte { return []byte(typings) }
