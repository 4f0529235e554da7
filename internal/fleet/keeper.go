package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/store"
	"github.com/pollux-engine/pollux/protocols"
)

// The kinds of record. All but the state and uploads are sealed, since any value can be, or hold a copy of, a secret.
const (
	savedKind      = "saved"      // a parameter by its id, or a row by id/RowID
	stateKind      = "state"      // the state that an operator last asked for
	configuredKind = "configured" // what the element's settings said when it was last taken on
	elementKind    = "element"    // fleet-wide, by name: the settings of an element made through the API
	protocolKind   = "protocol"   // fleet-wide, by name: the files of an uploaded protocol
)

// savedValue is the stored form of engine.Saved.
type savedValue struct {
	Protocol string `json:"protocol"`
	Name     string `json:"name"` // of the parameter
	engine.Saved
}

// belongsTo lets a value follow its id through a renaming of the protocol or of the parameter, but not into an
// unrelated protocol that happens to use the same id.
func (v savedValue) belongsTo(p *protocols.Protocol) bool {
	param := p.ParamByID(v.Param)
	return param != nil && (v.Protocol == p.Name || v.Name == param.Name)
}

// keeper stores the engine's saved values as records.
type keeper struct{ *Fleet }

func (k keeper) Keep(element string, values []engine.Saved) {
	p := k.Get(element).Protocol() // an element is listed from before it starts until after it has stopped
	records := make([]store.Record, len(values))
	for i, saved := range values {
		records[i] = k.savedRecord(element, p, saved)
	}
	k.options.Records.Write(records...)
}

func (k keeper) Sync(ctx context.Context) error { return k.options.Records.Sync(ctx) }

func (f *Fleet) savedRecord(element string, p *protocols.Protocol, saved engine.Saved) store.Record {
	record := store.Record{Kind: savedKind, Owner: element, Key: strconv.Itoa(saved.Param)}
	if saved.Row {
		record.Key += "/" + store.RowOf(saved.Key).String()
	}
	if !saved.Removed {
		record.Data = f.seal(savedValue{p.Name, p.ParamByID(saved.Param).Name, saved})
	}
	return record
}

func encode(content any) []byte {
	data, _ := json.Marshal(content) // every stored type can be written
	return data
}

func (f *Fleet) seal(content any) []byte { return f.options.Sealer.Seal(encode(content)) }

func (f *Fleet) unseal(record store.Record, into any) error {
	data, err := f.options.Sealer.Unseal(record.Data)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("the stored %s record %q cannot be read: %w", record.Kind, record.Key, err)
	}
	return nil
}
