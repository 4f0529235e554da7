package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFolderWithABuiltInProtocolsNameIsAWarning(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "ups"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ups", "protocol.xml"), []byte(`<Protocol><Name>Mine</Name><Type>snmpv2</Type></Protocol>`), 0o600))
	path := filepath.Join(dir, "pollux.yaml")
	require.NoError(t, os.WriteFile(path, []byte(`elements:
  - {name: a, protocol: ups, address: 192.0.2.1}
  - {name: b, protocol: ./ups, address: 192.0.2.2}
  - {name: c, protocol: nginx, address: 192.0.2.3}`), 0o600))
	c, findings := Load(path)
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].String(), `warning: "ups" means the built-in protocol, not this one; write ./ups`)
	assert.Equal(t, "Mine", c.Elements[1].Protocol.Name)
}
