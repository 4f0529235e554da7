package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
)

const fetchTimeout = 5 * time.Second

// webAddress splits a URL into its origin, and its path with the query.
var webAddress = regexp.MustCompile(`^([A-Za-z]+://[^/?#]*)([^#]*)`)

// source is what a protocol is made from.
type source struct {
	text   string // in UTF-8
	data   []byte // a file as it is
	origin string // of a URL
	request
}

func (o Options) source(ctx context.Context) (s source, err error) {
	uri, parts := o.Path, webAddress.FindStringSubmatch(o.From)
	switch {
	case o.From == "":
		s.text, uri = starterReply, cmp.Or(o.Path, "/status")
	case parts == nil:
		s, err = readSource(o.From)
	case o.Path != "":
		err = errors.New("--path is for a file; a URL has its own")
	default:
		s.origin, uri = parts[1], parts[2]
	}
	if err != nil {
		return s, err
	}
	s.request, err = o.newRequest(uri)
	if err == nil && s.origin != "" {
		s.text, err = fetch(ctx, o.Device, s.origin, s.plain)
	}
	return s, err
}

func readSource(name string) (source, error) {
	f, err := os.Open(name)
	if err != nil {
		return source{}, fmt.Errorf("%w; --from takes a file, or a URL with http:// or https://", err)
	}
	defer f.Close()
	data, err := markup.ReadAll(f, protocols.MaxFileSize)
	if err != nil {
		return source{}, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	text, err := markup.Decode(data)
	if err != nil {
		return source{}, fmt.Errorf("%s: %w", name, err)
	}
	return source{text: text.Content, data: data}, nil
}

// fetch asks the device once, as an element with those settings would.
func fetch(ctx context.Context, device config.Element, origin string, request port.Request) (string, error) {
	address, err := port.ParseAddress(origin, 0)
	if err != nil {
		return "", err
	}
	registry := port.NewRegistry(port.Options{})
	defer registry.Close()
	client, err := registry.NewClient(device.PortSettings(), []port.Address{address})
	if err != nil {
		return "", err
	}
	defer client.Close()
	var response port.Response
	request.Timeout = cmp.Or(time.Duration(device.Timeout), fetchTimeout)
	request.Username, request.Password = device.Username, device.Password
	if err := client.Do(ctx, &request, &response); err != nil {
		return "", err
	}
	defer response.Release()
	switch {
	case response.Status == http.StatusUnauthorized && device.Username == "":
		return "", fmt.Errorf("%s answered %s; give --username, with the password in POLLUX_PASSWORD, or the key in a --header", origin, response.StatusLine)
	case response.Status == http.StatusMethodNotAllowed:
		return "", fmt.Errorf("%s answered %s; give the verb with --request, and a body with --data", origin, response.StatusLine)
	case response.Status/100 != 2:
		return "", fmt.Errorf("%s answered %s", origin, response.StatusLine)
	}
	return response.Body, nil
}
