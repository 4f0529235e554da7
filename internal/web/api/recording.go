package api

import (
	"mime"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pollux-engine/pollux/drivers/http/har"
	"github.com/pollux-engine/pollux/internal/authoring/harexport"
)

func (h streamHandlers) recordingRoute(a *API) {
	handle(a, route{id: "export-recording", pattern: "GET /elements/{element}/stream/har", need: viewer, routing: ElementOwner,
		produces: []string{"application/json"}, summary: "Export the traffic that the stream holds as a HAR 1.2 file"},
		func(c *call, _ *struct{}) (*huma.StreamResponse, error) {
			entries := harexport.FromEvents(c.element.Stream().Events(0, 0))
			return streamed("application/json", func(w http.ResponseWriter) error {
				w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": c.element.Name() + ".har"}))
				return har.Write(w, entries)
			})
		})
}
