package api

import (
	"encoding/base64"
	"encoding/json"
	"iter"
	"net/http"
	"slices"
)

// maxLogPage bounds the memory that a page of a log on disk takes, whatever limit it is asked with.
const maxLogPage = 25_000

// list is one page of items.
type list[T any] struct {
	Items   []T      `json:"items" nullable:"false"`
	Next    *string  `json:"next" doc:"The cursor of the next page; null on the last."`
	Missing []string `json:"missing,omitempty" doc:"In a cluster, the nodes whose items are absent or incomplete."`
	Places  []string `json:"places,omitempty" hidden:"true"` // the cursor behind each item
}

// Page is the query of a list. Huma only fills in embedded types that are exported.
type Page struct {
	Limit  int    `query:"limit" default:"1000" minimum:"1" maximum:"1000000"`
	Cursor string `query:"cursor" doc:"The next of the page before."`
	// WithPlaces is asked by a node that merges the pages of several, and so may cut one short.
	WithPlaces bool `header:"Pollux-Places" hidden:"true"`
}

// cursorOf reads the place that a page's cursor stands for: the zero K when there is none.
func cursorOf[K any](p Page) (place K, err error) {
	if p.Cursor == "" {
		return place, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil || json.Unmarshal(text, &place) != nil {
		return place, refuse(http.StatusBadRequest, "the cursor is not one that this list gave")
	}
	return place, nil
}

func cursorTo[K any](place K) string {
	text, _ := json.Marshal(place) // places are made of text and numbers
	return base64.RawURLEncoding.EncodeToString(text)
}

// pageOf takes a page from items, which start behind the cursor. If more follow, the next cursor is the last one's place.
func pageOf[T, K any](p Page, items iter.Seq[T], placeOf func(T) K) *reply[list[T]] {
	page := list[T]{Items: []T{}}
	for item := range items {
		if len(page.Items) == p.Limit {
			page.Next = new(cursorTo(placeOf(page.Items[p.Limit-1])))
			break
		}
		if page.Items = append(page.Items, item); p.WithPlaces {
			page.Places = append(page.Places, cursorTo(placeOf(item)))
		}
	}
	return &reply[list[T]]{page}
}

// pageByName pages items that are sorted by name, so that none is skipped or repeated when others come and go.
func pageByName[T any](p Page, items []T, nameOf func(T) string) (*reply[list[T]], error) {
	after, err := cursorOf[string](p)
	if err != nil {
		return nil, err
	}
	return pageOf(p, slices.Values(slices.DeleteFunc(items, func(item T) bool { return nameOf(item) <= after })), nameOf), nil
}
