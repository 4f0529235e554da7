package api

import (
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

// checkQuery refuses a query of which huma would drop a part in silence: one that is badly escaped, or that repeats
// a parameter which is read once. The reply would look like an answer to all of it.
func (a *API) checkQuery(r route, raw string) error {
	if r.bare || raw == "" {
		return nil
	}
	query, err := url.ParseQuery(raw)
	if err != nil {
		return refuse(http.StatusBadRequest, "the query is not escaped; write %% as %%25, and ; as %%3B")
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		readOnce := func(p *huma.Param) bool { return p.Name == name && (p.Explode == nil || !*p.Explode) }
		if len(query[name]) > 1 && slices.ContainsFunc(a.documented(r).Parameters, readOnce) {
			return refuse(http.StatusUnprocessableEntity, "query.%s: give it once; a list has commas between its values", name)
		}
	}
	return nil
}
