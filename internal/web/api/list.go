package api

import (
	"encoding/base64"
	"encoding/json"
	"iter"
	"net/http"
	"slices"
)

// DefaultLimit is the size of a page when the request gives no limit.
const DefaultLimit = 1000

// CursorsHeader is the request header that sets Page.WithCursors.
const CursorsHeader = "Pollux-Places"

// maxLogPage limits a page of a log that is read from disk, so that its memory is bounded whatever limit is asked for.
const maxLogPage = 25_000

// List is one page of items.
type List[T any] struct {
	Items   []T      `json:"items" nullable:"false"`
	Next    *string  `json:"next" doc:"The cursor of the next page; null on the last."`
	Missing []string `json:"missing,omitempty" doc:"In a cluster, the nodes whose items are absent or incomplete."`
	Cursors []string `json:"places,omitempty" hidden:"true"` // for each item, the cursor of a page that starts after it
}

// Page is the query of a list. Huma only fills in embedded types that are exported.
type Page struct {
	Limit  int    `query:"limit" default:"1000" minimum:"1" maximum:"1000000"`
	Cursor string `query:"cursor" doc:"The next of the page before."`
	// WithCursors asks for List.Cursors. A node that merges several nodes' pages needs them, as it may use only part of
	// a page.
	WithCursors bool `header:"Pollux-Places" hidden:"true"`
}

// DecodeCursor returns the position that a page's cursor holds, or the zero K without a cursor.
func DecodeCursor[K any](p Page) (position K, err error) {
	if p.Cursor == "" {
		return position, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil || json.Unmarshal(text, &position) != nil {
		return position, Refuse(http.StatusBadRequest, "the cursor is not one that this list gave")
	}
	return position, nil
}

// EncodeCursor returns the cursor that holds a position.
func EncodeCursor[K any](position K) string {
	text, _ := json.Marshal(position) // text and numbers always encode
	return base64.RawURLEncoding.EncodeToString(text)
}

// pageOf takes a page from items, which start after the cursor. If more items follow, Next holds the position of the
// page's last item.
func pageOf[T, K any](p Page, items iter.Seq[T], positionOf func(T) K) *reply[List[T]] {
	page := List[T]{Items: []T{}}
	for item := range items {
		if len(page.Items) == p.Limit {
			page.Next = new(EncodeCursor(positionOf(page.Items[p.Limit-1])))
			break
		}
		page.Items = append(page.Items, item)
		if p.WithCursors {
			page.Cursors = append(page.Cursors, EncodeCursor(positionOf(item)))
		}
	}
	return &reply[List[T]]{page}
}

// pageByName pages items that are sorted by name, so that none is skipped or repeated when others come and go.
func pageByName[T any](p Page, items []T, nameOf func(T) string) (*reply[List[T]], error) {
	after, err := DecodeCursor[string](p)
	if err != nil {
		return nil, err
	}
	return pageOf(p, slices.Values(slices.DeleteFunc(items, func(item T) bool { return nameOf(item) <= after })), nameOf), nil
}
