package view

import "github.com/pollux-engine/pollux/protocols/value"

// Input is one of a QAction's inputParameters as it was when the run began.
type Input struct {
	Value value.Value     // of a scalar
	Cells []value.Value   // of a column
	Rows  [][]value.Value // of a table
}

// Input returns the input at an index.
func (v *View) Input(index int) Input {
	v.snapshotInputs()
	return v.inputs[index]
}

// snapshotInputs reads the inputs, once. Every write starts with it, as it or its linked logic may change them.
func (v *View) snapshotInputs() {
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
