package protocols_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualListsEveryCode(t *testing.T) {
	_, section, _ := strings.Cut(readFile(t, "../docs/findings.md"), "## Protocol files")
	section, _, _ = strings.Cut(section, "\n## ")
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(.+?)` \\|").FindAllStringSubmatch(section, -1) {
		listed = append(listed, row[1])
	}
	assert.ElementsMatch(t, declaredCodes(t), listed)
}

func TestTheManualsProtocolsLoadWithoutFindings(t *testing.T) {
	examples := regexp.MustCompile("(?s)```xml\n(<Protocol.*?)```").FindAllStringSubmatch(readFile(t, "../docs/protocol-reference.md"), -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		_, findings := loadBytes([]byte(example[1]))
		assert.Empty(t, findings)
	}
}
