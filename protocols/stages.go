package protocols

import "slices"

// roundOperation is the Operation of the step that a Rounding tag adds.
const roundOperation = "round"

// stages are the parts that a parameter's Sequence is put together from.
type stages struct{ divisor, scale, sequence, rounding []Step }

// steps joins the stages. The scale is next to the device's value: it comes first for a reading, and last for a set.
func (s *stages) steps(isSet bool) []Step {
	if isSet {
		return slices.Concat(s.sequence, s.scale, s.rounding)
	}
	return slices.Concat(s.divisor, s.scale, s.sequence, s.rounding)
}

// Info is what a set info action gives its parameters in place of their Scale, their Sequence, or both.
type Info struct {
	setsScale, setsSequence bool
	scales                  map[*Param][]Step // by target, since a write parameter's runs the other way
	sequence                []Step
}

// Apply returns a copy of one of the action's targets, to interpret its values with.
// last is the copy that an earlier action made, or nil.
func (i *Info) Apply(target, last *Param) *Param {
	changed := *target
	if last != nil {
		changed.stages = last.stages
	}
	if i.setsScale {
		changed.stages.scale = i.scales[target]
	}
	if i.setsSequence {
		changed.stages.sequence = i.sequence
	}
	changed.Sequence = changed.stages.steps(target.Type == Write)
	return &changed
}
