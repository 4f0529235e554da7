package rows

import (
	"cmp"
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

// compare orders numbers by size, then text, then the empty value.
func compare(a, b value.Value) int {
	switch {
	case a.IsNumber() && b.IsNumber():
		return value.Compare(a, b)
	case a.Kind() == value.KindText && b.Kind() == value.KindText:
		return compareText(a.String(), b.String())
	}
	return cmp.Compare(class(a), class(b))
}

func class(v value.Value) int {
	switch {
	case v.IsNumber():
		return 0
	case v.IsEmpty():
		return 2
	}
	return 1
}

// compareText uses natural order: eth2 comes before eth10, and a is next to A. Only equal texts compare as equal.
func compareText(a, b string) int {
	restA, restB := a, b
	for restA != "" && restB != "" {
		var order int
		if isDigit(restA[0]) && isDigit(restB[0]) {
			var x, y string
			x, restA = cutNumber(restA)
			y, restB = cutNumber(restB)
			order = cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
		} else {
			order = cmp.Compare(lower(restA[0]), lower(restB[0]))
			restA, restB = restA[1:], restB[1:]
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(len(restA), len(restB)), strings.Compare(a, b))
}

// cutNumber splits off the leading digits, without their leading zeros.
func cutNumber(s string) (digits, rest string) {
	end := 0
	for end < len(s) && isDigit(s[end]) {
		end++
	}
	return strings.TrimLeft(s[:end], "0"), s[end:]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
