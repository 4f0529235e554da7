package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/http/har"
)

func TestAnExportedStreamMarksWhatItCut(t *testing.T) {
	r := polledRig(t)
	r.deviceSays(http.StatusOK, strings.Repeat(" ", 1<<20)+"{}")
	r.poll("ghent-1")
	export := r.get("/elements/ghent-1/stream/har")
	assert.Equal(t, "attachment; filename=ghent-1.har", export.header.Get("Content-Disposition"))
	exchanges, err := har.Read("export", strings.NewReader(export.text))
	require.NoError(t, err)
	assert.False(t, exchanges[0].Incomplete)
	assert.True(t, exchanges[len(exchanges)-1].Incomplete)
}
