package engine_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A panic between a plain Lock and Unlock would leave the element locked, and one between a plain Unlock and Lock
// would end the process.
func TestTheMutexIsAlwaysPutBackByDefer(t *testing.T) {
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	plain, opposite := regexp.MustCompile(`^\s*((?:\w+\.)*e\.mu\.)(Lock|Unlock)\(\)`), map[string]string{"Lock": "Unlock", "Unlock": "Lock"}
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		lines := strings.Split(string(source), "\n")
		for i, line := range lines {
			if call := plain.FindStringSubmatch(line); call != nil {
				assert.Contains(t, lines[i+1], "defer "+call[1]+opposite[call[2]], "%s:%d: use locked or unlocked", file, i+1)
			}
		}
	}
}
