package value

// Size returns how many bytes v holds outside itself: those of its text.
func (v Value) Size() int64 { return int64(len(v.text)) }
