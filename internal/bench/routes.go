package bench

import (
	"context"
	_ "embed" // for the list of routes
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
)

//go:embed routes.txt
var routes string

var firstID = regexp.MustCompile(`"(?:id|seq)": ?"?([\w-]+)`)

// timeRoutes calls each line of routes.txt once.
func (o Options) timeRoutes(ctx context.Context, p *pollux, device string) (failures error) {
	variables := map[string]string{
		"device": device, "token": p.token, "protocol": base64.StdEncoding.EncodeToString([]byte(controlProtocol)),
	}
	expand := func(text string) string { return os.Expand(text, func(name string) string { return variables[name] }) }
	for line := range strings.Lines(routes) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		call, variable, _ := strings.Cut(strings.TrimSpace(line), " > ")
		words := append(strings.SplitN(call, " ", 3), "")
		began := time.Now()
		reply, err := p.call(ctx, words[0], expand(words[1]), expand(words[2]))
		failures = errors.Join(failures, err)
		if err == nil {
			o.row(fmt.Sprintf("`%s %s`", words[0], words[1]), shortDuration(time.Since(began)))
		}
		if match := firstID.FindSubmatch(reply); match != nil {
			variables[variable] = string(match[1])
		}
	}
	return failures
}

// timeCommands runs the commands that have to do with a fleet, each from its start to its exit.
func (o Options) timeCommands(ctx context.Context, p *pollux) (failures error) {
	for _, line := range []string{
		"validate pollux.yaml", "elements", "elements --search device-99", "elements restart device-1", "get device-1",
		"set control level 1 --no-wait", "writes", "stream device-1 --follow=false", "alarms", "user list", "token list", "backup copy",
	} {
		cmd := p.command(ctx, append([]string{o.Pollux}, strings.Fields(line)...)...)
		cmd.Dir = p.folder
		began := time.Now()
		if printed, err := cmd.CombinedOutput(); err != nil {
			failures = errors.Join(failures, fmt.Errorf("pollux %s: %w: %.300s", line, err, printed))
		} else {
			o.row("`pollux "+line+"`", shortDuration(time.Since(began)))
		}
	}
	return failures
}
