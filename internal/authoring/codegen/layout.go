package codegen

// A run of parameters starts at a multiple of one of these.
const (
	ValueIDs = 100  // single values
	TableIDs = 1000 // a table and its columns
)

// MaxListedRows is the size of the largest table that a test lists in full, so that it stays short enough to read.
const MaxListedRows = 12

// NextID returns the first multiple of step above id.
func NextID(id, step int) int { return (id/step + 1) * step }

// PageHeight returns the rows of a page with so many values. They stand in one column, or in two if there are many.
func PageHeight(values int) int {
	const mostInOneColumn = 8
	return min(values, max(mostInOneColumn, (values+1)/2))
}
