package mask

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFindLocatesNamedValuesAndCopies(t *testing.T) {
	var secrets Secrets
	secrets.Learn("known-secret")
	assert.ElementsMatch(t, []Match{{From: 8, To: 11, Name: "pw"}, {From: 20, To: 32}},
		secrets.Masker().Find(`{"pw": "abc", "a": "known-secret"}`, Names{}))
}

func TestAMetricsHelpIsNoHeaderOfColumns(t *testing.T) {
	const text = "# HELP used Tokens, by kind.\nused{a=\"1\",b=\"2\"} 3\n"
	assert.Equal(t, text, new(Masker).Text(text, Names{}))
}
