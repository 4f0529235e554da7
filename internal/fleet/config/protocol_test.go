package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols/library"
)

func TestAFolderWithABuiltInProtocolsNameComesFirst(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "ups"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ups", "protocol.xml"), []byte(`<Protocol><Name>Mine</Name><Type>snmpv2</Type></Protocol>`), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "nginx"), 0o755))
	path := filepath.Join(dir, "pollux.yaml")
	require.NoError(t, os.WriteFile(path, []byte(`elements:
  - {name: a, protocol: ups, address: 192.0.2.1}
  - {name: b, protocol: ./ups, address: 192.0.2.2}
  - {name: c, protocol: nginx, address: 192.0.2.3}`), 0o600))
	c, findings := Load(path)
	require.Empty(t, findings)
	assert.Equal(t, "Mine", c.Elements[0].Protocol.Name)
	assert.Equal(t, "Mine", c.Elements[1].Protocol.Name)
	assert.Equal(t, library.File, c.Elements[2].Protocol.File, "a folder without a protocol does not count")
}
