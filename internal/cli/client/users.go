package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/term"

	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/internal/web/access"
)

func grantOf(item gjson.Result) string {
	var grant access.Grant
	if err := json.Unmarshal([]byte(item.Raw), &grant); err != nil {
		return item.Get("role").String()
	}
	return grant.Describe()
}

// Users prints the users.
func (c Commands) Users(ctx context.Context) error {
	return c.printList(ctx, "/users", nil, "No users.", []string{"NAME", "ROLE", "CREATED"}, func(u gjson.Result) []string {
		return []string{u.Get("name").String(), grantOf(u), localTime(u.Get("created"))}
	})
}

// AddUser makes a user, whose password it reads from in.
func (c Commands) AddUser(ctx context.Context, name string, grant access.Grant, in io.Reader) error {
	password, err := c.readPassword(in)
	if err != nil {
		return err
	}
	body := struct {
		Name     string `json:"name"`
		Password string `json:"password"`
		access.Grant
	}{name, password, grant}
	return c.change(ctx, http.MethodPost, "/users", body, saying("Added "+name+", "+grant.Describe()))
}

// SetGrant replaces a user's role and scope.
func (c Commands) SetGrant(ctx context.Context, name string, grant access.Grant) error {
	return c.change(ctx, http.MethodPut, pathOf("users", name), grant, saying(name+" is now "+grant.Describe()))
}

// SetPassword replaces a user's password with one that it reads from in.
func (c Commands) SetPassword(ctx context.Context, name string, in io.Reader) error {
	password, err := c.readPassword(in)
	if err != nil {
		return err
	}
	return c.change(ctx, http.MethodPut, pathOf("users", name, "password"), map[string]string{"password": password},
		saying("Changed the password of "+name))
}

// RemoveUser deletes a user.
func (c Commands) RemoveUser(ctx context.Context, name string) error {
	return c.change(ctx, http.MethodDelete, pathOf("users", name), nil, saying("Removed "+name))
}

// readPassword asks twice at a terminal, and else takes the first line. It is never an argument, which others can see.
func (c Commands) readPassword(in io.Reader) (string, error) {
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return terminal.AskPassword(file, c.Err, "Password: ", "Again: ")
	}
	line, err := bufio.NewReader(in).ReadString('\n')
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), "\r\n"), err
}

// Tokens prints the tokens.
func (c Commands) Tokens(ctx context.Context) error {
	return c.printList(ctx, "/tokens", nil, "No tokens.", []string{"NAME", "ROLE", "CREATED", "EXPIRES"}, func(t gjson.Result) []string {
		return []string{t.Get("name").String(), grantOf(t), localTime(t.Get("created")), localTime(t.Get("expires"))}
	})
}

// CreateToken makes a token and prints only its secret. A lifetime of 0 never expires.
func (c Commands) CreateToken(ctx context.Context, name string, grant access.Grant, lifetime time.Duration) error {
	token := access.Token{Name: name, Grant: grant}
	if lifetime != 0 {
		token.Expires = time.Now().Add(lifetime)
	}
	return c.change(ctx, http.MethodPost, "/tokens", token, func(made gjson.Result) string { return made.Get("token").String() })
}

// RevokeToken deletes a token.
func (c Commands) RevokeToken(ctx context.Context, name string) error {
	return c.change(ctx, http.MethodDelete, pathOf("tokens", name), nil, saying("Revoked "+name))
}

// Link prints a link that signs in to the console as the caller, once.
func (c Commands) Link(ctx context.Context) error {
	return c.change(ctx, http.MethodPost, "/session/links", nil, func(link gjson.Result) string { return c.base + link.Get("path").String() })
}
