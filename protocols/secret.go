package protocols

import (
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
