package protocols

import (
	"regexp"
	"strings"
	"unicode"
)

// SecretName reports whether a header, query value or body field of this name holds a secret: it is named like a
// token, an API key, a secret or a password, or it is Authorization or a cookie. A plain "key" is not.
func SecretName(name string) bool {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
	for _, word := range [...]string{
		"token", "secret", "password", "passwd", "passphrase", "passcode", "pwd", "authorization", "cookie",
		"apikey", "accesskey", "authkey", "privatekey", "subscriptionkey",
	} {
		if strings.Contains(letters, word) {
			return true
		}
	}
	return letters == "pass" || letters == "userpass" // as a part, it would also match bypass and passband
}

var (
	wordStart = regexp.MustCompile(`([a-z])([A-Z])`)
	// Short words that might mean something else are left out: password_second and token_ms may well be secrets.
	measureEnd = regexp.MustCompile(`(?i)[-_. ](count|total|milliseconds|seconds|minutes|hours|days|percent|ttl|timeout|lifetime|` +
		`per[-_. ](sec|second|minute|hour|day))$`)
)

// MeasureName reports whether a name ends in a word for a count, a duration or a rate, as token_count and
// passwordExpiryDays do. A number under such a name is about a secret, and is none itself.
func MeasureName(name string) bool {
	return measureEnd.MatchString(wordStart.ReplaceAllString(name, "${1}_$2"))
}
