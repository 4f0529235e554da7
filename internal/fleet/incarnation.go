package fleet

import (
	"context"
	"maps"

	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// An element's history belongs to its name and its incarnation together. Each element made through the API gets a
// random incarnation. One in the file has none, so it is the same element whenever it returns.
//
// Elements that the first release made through the API have none either. When such a one is deleted, its name is
// retired: an element of that name in the file then has the incarnation afterRetirement.
const afterRetirement = "file"

// Incarnation returns the incarnation of the named element. If there is no such element, it returns the incarnation
// that one in the file would get.
func (f *Fleet) Incarnation(name string) string {
	if d := f.Defined(name); d != nil {
		return d.Incarnation
	}
	return f.incarnationInFile(name)
}

func (f *Fleet) incarnationInFile(name string) string {
	if (*f.retired.Load())[name] {
		return afterRetirement
	}
	return ""
}

// withIncarnation returns a definition from the file with its incarnation set. If the file takes the name of an element
// that still exists in the API, the definition continues that element.
func (f *Fleet) withIncarnation(d *Definition) *Definition {
	incarnation := f.incarnationInFile(d.Name)
	if g := f.apiElements[d.Name]; g != nil {
		incarnation = g.incarnation
	}
	if incarnation != d.Incarnation {
		d = new(*d)
		d.Incarnation = incarnation
	}
	return d
}

// retire marks the names of elements without an incarnation as retired. Call it before deleting the elements; it does
// no harm if the deletion then fails.
func (f *Fleet) retire(ctx context.Context, names []string) error {
	var records []store.Record
	for _, name := range names {
		if f.apiElements[name].incarnation == "" {
			records = append(records, store.Record{Kind: retiredKind, Key: name, Data: []byte(afterRetirement)})
		}
	}
	if len(records) == 0 {
		return nil
	}
	if err := f.options.Records.Commit(ctx, records...); err != nil {
		return err
	}
	retired := maps.Clone(*f.retired.Load())
	for _, record := range records {
		retired[record.Key] = true
	}
	f.retired.Store(&retired)
	return nil
}

func (f *Fleet) readRetired(ctx context.Context) error {
	records, err := f.options.Records.Read(ctx, retiredKind)
	if err != nil {
		return err
	}
	retired := make(map[string]bool, len(records))
	for _, record := range records {
		retired[record.Key] = true
	}
	f.retired.Store(&retired)
	return nil
}
