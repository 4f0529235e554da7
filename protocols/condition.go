package protocols

// Condition is a compiled Condition tag.
type Condition struct {
	Text string
}
