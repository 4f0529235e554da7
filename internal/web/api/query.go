package api

import (
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

// checkQuery refuses a query that is badly escaped, or that repeats a parameter which is read once. Huma would silently
// drop part of it, and the reply would look like an answer to the whole query.
func (a *API) checkQuery(r route, raw string) error {
	if r.bare || raw == "" {
		return nil
	}
	query, err := url.ParseQuery(raw)
	if err != nil {
		return Refuse(http.StatusBadRequest, "the query is not escaped; write %% as %%25, and ; as %%3B")
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		readOnce := func(p *huma.Param) bool { return p.Name == name && (p.Explode == nil || !*p.Explode) }
		if len(query[name]) > 1 && slices.ContainsFunc(a.documented(r).Parameters, readOnce) {
			return Refuse(http.StatusUnprocessableEntity, "query.%s: give it once; a list has commas between its values", name)
		}
	}
	return nil
}
