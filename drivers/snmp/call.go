package snmp

type call struct{}

type memory struct{}

func newCall() *call { return new(call) }
