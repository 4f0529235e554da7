package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
)

// Folder is a node's data folder. Once it has joined a cluster, a file in it names that cluster, which now holds its
// saved values, states and users. Alone or in another cluster it would poll without them, so that is refused until a
// user removes the file.
type Folder string

func (f Folder) file() string { return filepath.Join(string(f), "cluster-id") }

// cluster returns the id of the folder's cluster, or "".
func (f Folder) cluster() (string, error) {
	id, err := os.ReadFile(f.file())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(id)), err
}

func (f Folder) saveClusterID(id string) error { return os.WriteFile(f.file(), []byte(id+"\n"), 0o600) }

// withAdvice adds the remedy to bus.ErrNotOurs, and leaves other errors as they are.
func (f Folder) withAdvice(err error) error {
	if !errors.Is(err, bus.ErrNotOurs) {
		return err
	}
	return fmt.Errorf("%w; check `cluster.nats` and `cluster.name`, or restore its buckets; "+
		"to go on without its saved values, states and users, remove %s and restart", err, f.file())
}

// CheckAlone returns an error if the folder belongs to a cluster, and so must not be used by a single Pollux.
func (f Folder) CheckAlone() error {
	id, err := f.cluster()
	if id == "" {
		return err
	}
	return fmt.Errorf("%s belongs to a cluster, which has its saved values, states and users, but the configuration has no `cluster`; "+
		"to run alone with what the folder held before it joined, remove %s", f, f.file())
}

// Backup makes a copy of the folder belong to the same cluster, if there is one.
func (f Folder) Backup(to string) error {
	id, err := f.cluster()
	if id == "" {
		return err
	}
	return Folder(to).saveClusterID(id)
}
