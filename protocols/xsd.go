package protocols

import "github.com/pollux-engine/pollux/protocols/schema"

// XSD returns an XML Schema of the language as Pollux runs it, for editors. The namespace is that of the protocol
// which it is for, or "".
func XSD(namespace string) []byte { return schema.XSD(namespace) }
