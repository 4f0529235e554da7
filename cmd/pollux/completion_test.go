package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompletion(t *testing.T) {
	serveLedger(t)
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", fstest.MapFS{"new.XML": {}, "notes.txt": {}, "north.yaml": {}, "sites/a.xml": {}, ".git/HEAD": {}}))
	for line, want := range map[string]string{
		"poll n":            "nginx new.XML :4",
		"poll si":           "sites/ :6",
		"poll sites/":       "sites/a.xml :4",
		"poll nginx ":       ":4",
		"validate a.xml n":  "nginx new.XML north.yaml :4",
		"run ":              "north.yaml sites/ :4",
		"protocols copy ng": "nginx :4",
		"init ":             "sites/ :6",
		"stream ":           "e :4",
		"stream x":          ":4",
		"set e ":            "last :4",
		"get e entr":        "entries entry :4",
		"get nowhere ":      ":4",
		"stream e --type ":  "set timer trigger action group qaction extract state request response error log :4",
	} {
		_, stdout, _ := pollux(t, strings.Split("__complete "+line, " ")...)
		assert.Equal(t, want, strings.Join(strings.Fields(stdout), " "), line)
	}
}
