package view

import "github.com/pollux-engine/pollux/protocols/value"

// Input is one of a QAction's inputParameters as it was when the run began.
type Input struct {
	Value value.Value     // of a scalar
	Cells []value.Value   // of a column
	Rows  [][]value.Value // of a table
}

// Input returns the input at a place.
func (v *View) Input(place int) Input {
	v.holdInputs()
	return v.inputs[place]
}

// holdInputs reads the inputs, once. Every write starts with it, as it or its linked logic may change them.
func (v *View) holdInputs() {
	for len(v.inputs) < len(v.inputParams) {
		var input Input
		switch p := v.model.Params[v.inputParams[len(v.inputs)]]; {
		case p.IsTable():
			input.Rows = v.Rows(p)
		case p.IsColumn():
			input.Cells = v.Column(p)
		default:
			input.Value = v.Value(p)
		}
		v.inputs = append(v.inputs, input)
	}
}
