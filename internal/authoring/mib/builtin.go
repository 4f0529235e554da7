package mib

import (
	_ "embed" // for the built-in definitions
	"slices"
)

//go:embed builtin.mib
var builtInText string

// baseType returns the base type behind a name of SMIv1 or SMIv2, or "".
func baseType(name string) Base {
	switch name {
	case "INTEGER", "Integer32", "Integer":
		return Integer
	case "Gauge", "Gauge32", "Unsigned32", "UInteger32":
		return Gauge32
	case "Counter", "Counter32":
		return Counter32
	case "NetworkAddress":
		return IPAddress
	case "Counter64", "TimeTicks", "IpAddress", "Opaque", "OCTET STRING", "OBJECT IDENTIFIER", "BITS":
		return Base(name)
	}
	return ""
}

// isLanguageModule reports whether a module defines SMI itself. Its file is never read: vendors' copies are often edited.
func isLanguageModule(name string) bool {
	return slices.Contains([]string{
		"SNMPv2-SMI", "SNMPv2-TC", "SNMPv2-CONF", "SNMPv2-SMI-v1", "SNMPv2-TC-v1",
		"RFC1155-SMI", "RFC-1155", "RFC1065-SMI", "RFC-1212", "RFC1212", "RFC1212-MIB", "RFC-1215", "RFC1215", "RFC1215-MIB",
	}, name)
}

// isCommonModule reports whether the built-in definitions stand in for a module whose file is not found.
func isCommonModule(name string) bool {
	return slices.Contains([]string{
		"RFC1213-MIB", "RFC-1213", "RFC1158-MIB", "SNMPv2-MIB", "IF-MIB", "SNMP-FRAMEWORK-MIB", "INET-ADDRESS-MIB", "HCNUM-TC",
		"ENTITY-MIB", "BRIDGE-MIB", "P-BRIDGE-MIB", "Q-BRIDGE-MIB", "IPV6-TC", "RMON-MIB", "RMON2-MIB",
	}, name)
}
