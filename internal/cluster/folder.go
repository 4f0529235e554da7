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

// Folder is a data folder. One that has been in a cluster names it in a file, since its saved values, states and users
// are there: in another cluster, or alone, it would poll without them. To remove the file is to say that that is meant.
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

func (f Folder) tieTo(id string) error { return os.WriteFile(f.file(), []byte(id+"\n"), 0o600) }

// advise adds what to do about bus.ErrNotOurs.
func (f Folder) advise(err error) error {
	if !errors.Is(err, bus.ErrNotOurs) {
		return err
	}
	return fmt.Errorf("%w; check `cluster.nats` and `cluster.name`, or restore its buckets; "+
		"to go on without its saved values, states and users, remove %s and restart", err, f.file())
}

// CheckAlone refuses a cluster's folder to a Pollux that is not a node.
func (f Folder) CheckAlone() error {
	id, err := f.cluster()
	if id == "" {
		return err
	}
	return fmt.Errorf("%s belongs to a cluster, which has its saved values, states and users, but the configuration has no `cluster`; "+
		"to run alone with what the folder held before it joined, remove %s", f, f.file())
}

// Backup ties a copy of the folder to the same cluster, if any.
func (f Folder) Backup(to string) error {
	id, err := f.cluster()
	if id == "" {
		return err
	}
	return Folder(to).tieTo(id)
}
