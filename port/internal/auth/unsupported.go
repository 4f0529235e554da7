package auth

import (
	"iter"
	"slices"
	"strings"
)

// Unsupported names the schemes of some challenges, such as "Negotiate or NTLM", unless one of them can be answered.
// It leaves out schemes such as Bearer, which a protocol answers with a header of its own.
func Unsupported(challenges iter.Seq[string]) string {
	var names []string
	for _, c := range parseChallenges(challenges) {
		switch c.scheme {
		case "basic", "digest":
			return ""
		case "ntlm":
			names = append(names, "NTLM")
		case "negotiate":
			names = append(names, "Negotiate")
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " or ")
}
