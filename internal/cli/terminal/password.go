package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// AskPassword reads a line for each prompt without showing it, and returns it if they are all the same. It reads in
// raw mode, where Ctrl-C is a key that ends the prompt, so the terminal always gets its echo back.
func AskPassword(tty *os.File, screen io.Writer, prompts ...string) (password string, err error) {
	before, err := term.MakeRaw(int(tty.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, term.Restore(int(tty.Fd()), before)) }()
	lines := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{tty, screen}, "")
	for i, prompt := range prompts {
		line, err := lines.ReadPassword(prompt)
		if err != nil {
			return "", fmt.Errorf("no password was given: %w", err)
		}
		if i > 0 && line != password {
			return "", errors.New("the two passwords differ")
		}
		password = line
	}
	return password, nil
}
