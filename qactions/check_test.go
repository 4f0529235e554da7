package qactions_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

var update = flag.Bool("update", false, "rewrite the expected findings in testdata")

func TestCheck(t *testing.T) {
	folders, err := filepath.Glob("testdata/findings/*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			_, findings := protocols.LoadFS(os.DirFS(folder), "protocol.xml", qactions.Check)
			var got strings.Builder
			for _, f := range findings {
				got.WriteString(f.String() + "\n")
			}
			path := filepath.Join(folder, "expected.txt")
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(got.String()), 0o600))
			}
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, string(want), got.String())
		})
	}
}
