package protocols

import (
	"regexp"
	"slices"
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
	letters = strings.ReplaceAll(letters, "tokentype", "") // OAuth's token_type only says Bearer
	has := func(part string) bool { return strings.Contains(letters, part) }
	return slices.ContainsFunc([]string{
		"token", "secret", "password", "passwd", "passphrase", "passcode", "pwd", "authorization", "cookie",
		"apikey", "accesskey", "authkey", "privatekey", "subscriptionkey",
	}, has) ||
		letters == "pass" || letters == "userpass" || // as a part, it would also match bypass and passband
		strings.HasSuffix(letters, "key") && slices.ContainsFunc([]string{"stream", "biss", "encryption", "session", "license", "licence"}, has) ||
		slices.ContainsFunc([]string{"pw", "psk", "community"}, has) && slices.ContainsFunc(words(modulation.ReplaceAllString(name, "")), isSecretWord)
}

func isSecretWord(word string) bool {
	return slices.Contains([]string{"pw", "psk", "community", "rocommunity", "rwcommunity"}, word)
}

// words splits a name into its words and numbers, in lower case: wpa2PSKKey has wpa, 2, psk and key.
func words(name string) (words []string) {
	runes, start := []rune(name+" "), 0
	for i, r := range runes {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			if start < i {
				words = append(words, strings.ToLower(string(runes[start:i])))
			}
			start = i + 1
		} else if start < i && (unicode.IsDigit(r) != unicode.IsDigit(runes[i-1]) ||
			unicode.IsUpper(r) && (unicode.IsLower(runes[i-1]) || unicode.IsLower(runes[i+1]))) {
			words, start = append(words, strings.ToLower(string(runes[start:i]))), i
		}
	}
	return words
}

// SecretNames are names that a site counts as secret, beside those that [SecretName] knows.
type SecretNames []string

// Has reports whether a name is secret, or has one of the list as whole words: pin is in simPin, but not in ping.
func (list SecretNames) Has(name string) bool {
	if SecretName(name) {
		return true
	} else if len(list) == 0 {
		return false
	}
	own := words(name)
	return slices.ContainsFunc(list, func(listed string) bool {
		listed = strings.Join(words(listed), "")
		for from := range own {
			rest := listed
			for i := from; i < len(own) && strings.HasPrefix(rest, own[i]); i++ {
				rest = rest[len(own[i]):]
				if rest == "" {
					return true
				}
			}
		}
		return false
	})
}

var (
	modulation = regexp.MustCompile(`(?i)^(8|16|32)[-_ ]psk|(8|16|32)psk`)
	wordStart  = regexp.MustCompile(`([a-z])([A-Z])`)
	// Short words that might mean something else are left out: password_second and token_ms may well be secrets.
	measureEnd = regexp.MustCompile(`(?i)[-_. ](count|total|milliseconds|seconds|minutes|hours|days|percent|ttl|timeout|lifetime|` +
		`per[-_. ](sec|second|minute|hour|day))$`)
)

// MeasureName reports whether a name ends in a word for a count, a duration or a rate, as token_count and
// passwordExpiryDays do. A number under such a name is about a secret, and is none itself.
func MeasureName(name string) bool {
	return measureEnd.MatchString(wordStart.ReplaceAllString(name, "${1}_$2"))
}
