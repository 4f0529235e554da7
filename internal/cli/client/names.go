package client

import (
	"context"
	"io"
	"net/url"

	"github.com/tidwall/gjson"
)

// ElementNames returns the names of the elements that a search finds.
func (c *Client) ElementNames(ctx context.Context, search string) (names []string, err error) {
	items, err := c.list(ctx, "/elements", url.Values{"search": {search}}, io.Discard)
	for _, item := range items {
		names = append(names, gjson.GetBytes(item, "name").Str)
	}
	return names, err
}

// ParameterNames returns the names of an element's parameters: the write parameters, or else all the others.
func (c *Client) ParameterNames(ctx context.Context, element string, write bool) (names []string, err error) {
	layout, err := c.layout(ctx, element)
	for _, p := range layout {
		if (p.Get("type").Str == "write") == write {
			names = append(names, p.Get("name").Str)
		}
	}
	return names, err
}
