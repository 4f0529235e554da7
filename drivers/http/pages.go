package http

import (
	"crypto/sha256"
	"net/url"
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/protocols/value"
)

// maxPages is the most pages that one session follows.
const maxPages = 10_000

// page says which page of a reply is being asked for.
type page struct {
	number  int                        // from 1
	url     string                     // instead of the exchange's own; "" for the first page, and with a cursor
	cursor  value.Value                // if the session has one
	visited map[[sha256.Size]byte]bool // by hash, since a device can make a link as long as a reply
}

// runPages sends the exchange, and again for each next page.
func (c *call) runPages() error {
	s, pages := c.exchange.Session, c.host.BeginPages()
	c.page = &page{visited: map[[sha256.Size]byte]bool{}}
	if s.ByCursor {
		c.page.cursor = s.NextPage.Default
		c.page.visit(c.page.cursor.String())
	}
	for {
		c.page.number++
		pages.Next(s.NextPage)
		if err := c.run(); err != nil {
			return pages.End(false, err)
		}
		next := c.host.Latest(s.NextPage)
		isLast := strings.TrimSpace(next.String()) == "" || next.String() == "false"
		if pages.LogicFailed() { // it may not have come as far as the link
			return pages.End(isLast && pages.IsWritten(s.NextPage), nil)
		}
		if isLast {
			return pages.End(true, nil)
		}
		if err := c.turnPage(next); err != nil {
			return pages.End(false, err)
		}
	}
}

// turnPage aims the exchange at the page that a link or a cursor names, unless the walk would never end.
func (c *call) turnPage(next value.Value) error {
	s, p, name, kind := c.exchange.Session, c.page, next.String(), "cursor"
	if s.ByCursor {
		p.cursor = next
	} else {
		name, kind = resolve(c.response.URL(), strings.TrimSpace(name)), "link"
		p.url = name
	}
	switch {
	case !p.visit(name):
		return driver.Errorf(driver.Loop, "page %d repeats the %s %s, so the pages would never end", p.number, kind, c.host.Quote(s.NextPage, next))
	case p.number == maxPages:
		return driver.Errorf(driver.Loop, "the device has more pages than the limit of %d", maxPages)
	}
	return nil
}

// visit reports whether a page is new to the walk.
func (p *page) visit(name string) bool {
	hash := sha256.Sum256([]byte(name))
	known := p.visited[hash]
	p.visited[hash] = true
	return !known
}

// resolve returns the URL of a link on the page base. A path from the root stays relative to the element's
// address, like any other that a protocol gives.
func resolve(base, link string) string {
	from, err := url.Parse(base)
	if err != nil || strings.HasPrefix(link, "/") {
		return link
	}
	to, err := from.Parse(link)
	if err != nil || to.Host != from.Host {
		return link
	}
	return to.String()
}
