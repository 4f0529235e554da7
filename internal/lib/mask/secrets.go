package mask

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const (
	maxLength      = 8 << 10 // of a secret, as it is remembered
	minLearned     = 4       // Trim leaves at least so many
	secretOverhead = 64      // what a remembered secret costs beside its bytes
)

// Secrets is a set of known secrets. The zero value is empty. It is not safe for concurrent use.
type Secrets struct {
	pinned  []string
	held    heldSecrets
	learned map[string]*uint64 // with the time on clock when each was last seen
	clock   uint64
	size    int // of learned
	masker  *Masker
}

// normalize returns the part of a secret to search for, or "" when it is so short that it would match by chance.
func normalize(secret string) string {
	if trimmed := strings.TrimSpace(secret); len(trimmed) >= MinLength {
		secret = trimmed
	} else if len(secret) < MinLength || trimmed == "" {
		return ""
	}
	return secret[:min(len(secret), maxLength)]
}

// Pin adds a secret permanently.
func (s *Secrets) Pin(secret string) {
	secret = normalize(secret)
	if secret != "" && !slices.Contains(s.pinned, secret) {
		s.pinned, s.masker = append(s.pinned, strings.Clone(secret)), nil
	}
}

// Hold adds a secret until Release has been called as often.
func (s *Secrets) Hold(secret string) {
	secret = normalize(secret)
	if secret != "" {
		s.held.hold(secret)
		s.masker = nil
	}
}

// Release ends a Hold. The secret becomes a learned one.
func (s *Secrets) Release(secret string) {
	secret = normalize(secret)
	if secret != "" {
		s.held.release(secret)
		s.Learn(secret)
	}
}

// ReleaseAll ends every Hold.
func (s *Secrets) ReleaseAll() {
	s.Learn(slices.Collect(maps.Keys(s.held.holders))...)
	s.held = heldSecrets{}
}

// Learn adds secrets that Trim may take out again.
func (s *Secrets) Learn(secrets ...string) {
	for _, secret := range secrets {
		secret = normalize(secret)
		if secret == "" {
			continue
		}
		if s.learned == nil {
			s.learned = map[string]*uint64{}
		}
		if s.learned[secret] == nil {
			s.learned[strings.Clone(secret)] = new(uint64)
			s.size += len(secret) + secretOverhead
			s.masker = nil
		}
		s.clock++
		*s.learned[secret] = s.clock
	}
}

// All returns every known secret.
func (s *Secrets) All() []string { return slices.AppendSeq(s.unheld(), maps.Keys(s.held.holders)) }

func (s *Secrets) unheld() []string {
	return slices.AppendSeq(slices.Clone(s.pinned), maps.Keys(s.learned))
}

// Trim does nothing while the learned secrets take at most limit bytes. Beyond that it forgets those seen longest
// ago, down to half the limit, and returns a Masker for them.
func (s *Secrets) Trim(limit int) *Masker {
	if s.size <= limit || len(s.learned) <= 2*minLearned {
		return nil
	}
	secrets := slices.SortedFunc(maps.Keys(s.learned), func(a, b string) int { return cmp.Compare(*s.learned[a], *s.learned[b]) })
	count := 0
	for ; s.size > limit/2 && count < len(secrets)-minLearned; count++ {
		s.size -= len(secrets[count]) + secretOverhead
	}
	kept := make(map[string]*uint64, len(secrets)-count) // a map never gives its memory back
	for _, secret := range secrets[count:] {
		kept[secret] = s.learned[secret]
	}
	s.learned, s.masker = kept, nil
	return newMasker(nil, secrets[:count])
}

// Masker returns a Masker for the secrets that are known now.
func (s *Secrets) Masker() *Masker {
	if s.masker == nil {
		s.masker = newMasker(s.held.patternSets(), s.unheld())
	}
	return s.masker
}
