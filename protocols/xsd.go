package protocols

import "github.com/pollux-engine/pollux/protocols/schema"

// XSD returns an XML Schema of the language as Pollux runs it, for editors. It has no target namespace: a protocol
// without one names it in xsi:noNamespaceSchemaLocation.
func XSD() []byte { return schema.XSD() }
