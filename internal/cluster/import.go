package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/ownership"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// importedKind is the kind of the record that marks a data folder as imported into a cluster.
const importedKind = "imported"

func isMark(r store.Record) bool { return r.Kind == importedKind }

// checkImported refuses a single Pollux's folder that has not been imported, as its saved values and users would be
// left behind.
func checkImported(ctx context.Context, s *store.Store) error {
	records, err := s.ReadAll(ctx)
	if err == nil && len(records) > 0 && !slices.ContainsFunc(records, isMark) {
		return fmt.Errorf("%s holds the state of a single Pollux; move that into the cluster with `pollux cluster import`, "+
			"or give this node a new `data` folder", s.Dir())
	}
	return err
}

// Import copies the records of a single Pollux into a cluster in which no node runs, and returns how many there were.
// The folder keeps its trends and logs, and its node goes on serving them in the cluster.
func Import(ctx context.Context, settings *config.Cluster, s *store.Store, replace bool) (int, error) {
	records, err := s.ReadAll(ctx)
	if err != nil {
		return 0, err
	}
	imported := slices.ContainsFunc(records, isMark)
	records = slices.DeleteFunc(records, isMark)
	log := slog.New(slog.DiscardHandler)
	b, err := bus.Open(ctx, settings, "", s, log)
	if err != nil {
		return 0, err
	}
	defer b.Close()
	view := lease.NewView(b.Nodes)
	if err := awaitNoNodes(ctx, view); err != nil {
		return 0, err
	}
	if imported && !replace {
		return 0, fmt.Errorf("%s has been imported before, and to do so again would bring back the tokens, users and elements "+
			"that have been deleted since; --replace does it all the same", s.Dir())
	}
	if err := newRecordStore(b, view, log).Import(ctx, records, replace); errors.Is(err, ownership.ErrDiffers) {
		return 0, fmt.Errorf("nothing was imported: %w; --replace lets the folder's records win", err)
	} else if err != nil {
		return 0, err
	}
	if err := Folder(s.Dir()).saveClusterID(b.ID()); err != nil {
		return 0, err
	}
	return len(records), s.Commit(ctx, store.Record{Kind: importedKind, Data: []byte{}})
}

func awaitNoNodes(ctx context.Context, view *lease.View) error {
	stop, err := view.Watch(ctx)
	if err != nil {
		return err
	}
	defer stop()
	members, _ := view.Members()
	for _, m := range members {
		if err := view.AwaitEnd(ctx, m.Node); err != nil {
			return fmt.Errorf("%w; stop all nodes for the import", err)
		}
	}
	return nil
}
