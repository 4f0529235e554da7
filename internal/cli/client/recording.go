package client

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/pollux-engine/pollux/drivers/http/har"
)

// SaveRecording writes the traffic that an element's stream holds to a HAR file, and says how much of it is whole.
func (c Commands) SaveRecording(ctx context.Context, element, path string) error {
	response, err := c.send(ctx, http.MethodGet, pathOf("elements", element, "stream", "har"), "application/json", nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	exchanges, err := har.Read("the stream of "+element, bytes.NewReader(data))
	if err != nil {
		return err
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return err
	}
	cut := 0
	for _, x := range exchanges {
		if x.Incomplete {
			cut++
		}
	}
	fmt.Fprintf(c.Err, "Saved %d exchanges in %s.\n", len(exchanges), path)
	if cut > 0 {
		fmt.Fprintf(c.Err, "The stream had cut %d of the replies, which cannot be replayed; `pollux poll --record` keeps them whole.\n", cut)
	}
	return nil
}
