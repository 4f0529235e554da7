package mask

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
)

const (
	maxNamed = 64 // the most secrets that are learned from one text
	maxWord  = 10 // letters in what is taken for an ordinary word
)

// Named returns the values under secret names in text whose copies elsewhere should be hidden too.
func Named(text string, names Names) (secrets []string) {
	spans := fields(text, marksIn(text), names)
	for _, s := range spans[:min(len(spans), maxNamed)] {
		for _, part := range credentials(s.name, text[s.from:s.to]) {
			if len(part) < MinLength || !distinctive(s.name, part) {
				continue
			}
			secrets = append(secrets, part)
			for _, e := range encodings {
				if plain, shifts := e.decode(part); len(shifts) > 0 {
					secrets = append(secrets, plain)
				}
			}
		}
	}
	return secrets
}

// distinctive reports whether a value under a secret name is unlike ordinary values, which must not vanish wherever
// they are shown: a state such as "disabled", or the number, date or link in a field like password_changed_at.
func distinctive(name, content string) bool {
	if isWord(content) || json.Valid([]byte(content)) && oneOf(content[0], "{[") {
		return false
	}
	name = strings.TrimRight(name, "0123456789")
	if describesSecret := name != "" && !strings.HasSuffix(strings.ToLower(name), "pwd") && protocols.SecretName(name[:len(name)-1]); !describesSecret {
		return true
	}
	return strings.Trim(content, "0123456789-+:./TZ") != "" && !strings.Contains(content, " ") &&
		content[0] != '/' && !strings.Contains(content, "://")
}

// credentials returns the parts of a secret value that may be copied on their own.
func credentials(name, content string) (parts []string) {
	switch strings.ToLower(name) {
	case "set-cookie":
		content, _, _ = strings.Cut(content, ";")
		fallthrough
	case "cookie":
		for pair := range strings.SplitSeq(content, ";") {
			_, content, _ := strings.Cut(pair, "=")
			parts = append(parts, strings.Trim(content, `" `))
		}
		return parts
	case userinfo:
		return []string{content[strings.IndexByte(content, ':')+1:]}
	}
	scheme, credential, _ := strings.Cut(content, " ")
	switch {
	case strings.EqualFold(scheme, "digest"):
		return nil // made anew for each request
	case strings.EqualFold(scheme, "basic"):
		plain, _ := base64.StdEncoding.DecodeString(credential)
		_, password, _ := strings.Cut(string(plain), ":")
		return []string{credential, password}
	case isScheme(scheme):
		return []string{credential}
	}
	return []string{strings.TrimSuffix(strings.TrimPrefix(content, "<![CDATA["), "]]>")}
}

func isScheme(word string) bool {
	return strings.EqualFold(word, "bearer") || strings.EqualFold(word, "basic") || strings.EqualFold(word, "token")
}

func isWord(text string) bool {
	for i := range len(text) {
		if !isLetter(text[i]) {
			return false
		}
	}
	return len(text) <= maxWord
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
