package stream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols/value"
)

func asJSON(t *testing.T, events []Event) string {
	text, err := json.Marshal(events)
	require.NoError(t, err)
	return string(text)
}

func TestEventsAsJSON(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, p := journal(largeShare)
		j.Add(&Entry{Type: Set, ID: levelID, Key: "a", Value: value.Uint(1 << 63), Text: "admin"})
		j.Add(&Entry{Type: Request, Parent: 1, Operation: p.status, ID: statusID, Attempt: 1, Text: "text://h:80", Head: "GET /a?b=1", Waited: 1500 * time.Microsecond})
		j.Add(&Entry{Type: Response, Parent: 2, Operation: p.status, ID: statusID, Status: 200, Body: "ok", Head: "200 OK\nz-b: 1\nA: x y\nz-b: 2\nodd"})
		j.End(j.Add(&Entry{Type: QAction, Parent: 3, ID: 1, Open: true}), 0, time.Second, p.changes[:1], 7)
		j.Add(&Entry{Type: Error, Parent: 4, ID: 1, Cause: "script", Text: "boom"})
		j.Add(&Entry{Type: State, Text: "timeout"})

		text := asJSON(t, j.Events(0, 0))
		assert.JSONEq(t, strings.ReplaceAll(`[
			{"seq":1,@,"type":"set","id":100,"name":"level","key":"a","value":9223372036854775808,"user":"admin"},
			{"seq":2,@,"type":"request","parent":1,"id":1,"name":"status","method":"GET","url":"text://h:80/a?b=1",
				"attempt":1,"headers":{},"body":"","waited_ms":1.5},
			{"seq":3,@,"type":"response","parent":2,"id":1,"name":"status","status":200,"status_line":"200 OK",
				"headers":{"z-b":["1","2"],"A":"x y","odd":""},"body":"ok","body_size":2},
			{"seq":4,@,"type":"qaction","parent":3,"id":1,"name":"parse","took_ms":1000,
				"changes":[{"id":100,"name":"level","value":1.5}],"changed":7},
			{"seq":5,@,"type":"error","parent":4,"id":1,"name":"parse","cause":"script","message":"boom"},
			{"seq":6,@,"type":"state","id":0,"name":"timeout"}]`, "@", `"time":"2000-01-01T00:00:00Z"`), text)
		assert.Contains(t, text, `{"z-b":["1","2"],"A":"x y","odd":""}`, "the wire's order")

		var back []Event
		require.NoError(t, json.Unmarshal([]byte(text), &back))
		assert.Equal(t, text, asJSON(t, back))
	})
}

// follow collects what Follow delivers. The result returns what has arrived since its last call.
func follow(t *testing.T, j *Journal) func() []Event {
	arrived := make(chan Event, 100)
	go func() {
		assert.NoError(t, j.Follow(context.Background(), 0, func(events []Event) error {
			for _, e := range events {
				arrived <- e
			}
			return nil
		}))
	}()
	t.Cleanup(j.Close)
	return func() (events []Event) {
		for synctest.Wait(); len(arrived) > 0; {
			events = append(events, <-arrived)
		}
		return events
	}
}

func TestFollowWaitsBrieflyForScriptsButNotForGroups(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, p := journal(largeShare)
		arrived := follow(t, j)
		j.Add(&Entry{Type: Group, Open: true})
		script := j.Add(&Entry{Type: QAction, Open: true})
		j.Add(&Entry{Type: Log})
		assert.Equal(t, []Type{Group}, types(arrived()))

		j.End(script, 0, 0, p.changes, 10)
		events := arrived()
		require.Equal(t, []Type{QAction, Log}, types(events))
		assert.Len(t, events[0].Changes, 10)

		j.Add(&Entry{Type: QAction, Open: true})
		j.Add(&Entry{Type: Extract, Open: true})
		time.Sleep(holdTime)
		events = arrived()
		require.Equal(t, []Type{QAction, Extract}, types(events))
		assert.True(t, events[0].Running)

		j.Add(&Entry{Type: QAction, Open: true})
		j.Close()
		assert.Len(t, arrived(), 1)
	})
}

func TestAFollowerDoesNotSeeAReplyBeforeItsSecretIsKnown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, p := journal(largeShare)
		arrived := follow(t, j)
		j.Add(&Entry{Type: Response, Operation: p.login, ID: loginID, Body: `{"sid":"abcd-1234"}`})
		assert.Empty(t, arrived())
		j.Learn("abcd-1234")
		time.Sleep(holdTime)
		assert.Equal(t, `{"sid":"***"}`, arrived()[0].Body)
	})
}

func TestFollowEndsWithItsContextOrItsReceiver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, _ := journal(largeShare)
		gone := errors.New("gone")
		j.Add(&Entry{Type: Log})
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		assert.Equal(t, gone, j.Follow(ctx, 0, func([]Event) error { return gone }))
		time.AfterFunc(time.Second, func() { j.Add(&Entry{Type: Log}) })
		assert.Equal(t, gone, j.Follow(ctx, 1000, func([]Event) error { return gone }), "from a number not reached yet")
		assert.Equal(t, context.DeadlineExceeded, j.Follow(ctx, 2, func([]Event) error { return gone }))
	})
}

func TestFollowersGetEachEventOnceAndInOrder(t *testing.T) {
	j, p := journal(largeShare)
	var followers, writers sync.WaitGroup
	for range 2 {
		followers.Go(func() {
			var last Seq
			assert.NoError(t, j.Follow(t.Context(), 0, func(events []Event) error {
				for _, e := range events {
					last++
					assert.Equal(t, last, e.Seq)
				}
				return nil
			}))
			assert.EqualValues(t, 2000, last)
		})
		writers.Go(func() {
			for i := range 200 {
				p.poll(j, 200+i%2*300)
				j.Learn(fmt.Sprint("rotating-", i))
				assert.Equal(t, "***", j.Mask(fmt.Sprint("rotating-", i)))
			}
		})
	}
	writers.Wait()
	j.Close()
	followers.Wait()
}

func TestSecretsAreMaskedInEveryField(t *testing.T) {
	j, p := journal(largeShare)
	token := j.catalog.param(tokenID)
	j.Add(&Entry{Type: Log, Text: "early leak-pinned, leak-reply-1, leak-cookie"})
	j.Pin("leak-pinned")
	j.Add(&Entry{Type: Set, ID: tokenID, Value: value.Text("leak"), Changes: []Change{{Param: token, Value: value.Text("leak")}}})
	j.Add(&Entry{Type: Request, Operation: p.status, Head: "leak-pinned /leak-pinned", Body: "password=leak"})
	j.Add(&Entry{Type: Response, Operation: p.status, Head: "leak-pinned\nleak-pinned: leak-pinned\nCookie: a=leak-cookie", Body: `{"token":"leak-reply-1"}`})
	j.Add(&Entry{Type: Response, Operation: p.status, Body: strings.Repeat(" ", 64<<10-5) + "leak-pinned"})
	j.Add(&Entry{Type: Error, Key: "leak-pinned", Text: "GET /?token=leak failed"})
	assert.Equal(t, "a ***", j.Mask("a leak-reply-1"))
	assert.NotContains(t, asJSON(t, j.Events(0, 0)), "leak")
}

func TestALoginsTokenIsKnownAfterItsReplyIsGone(t *testing.T) {
	j, p := journal(smallShare)
	assert.Equal(t, "abcd-1234", j.Mask("abcd-1234"))
	j.Add(&Entry{Type: Response, Operation: p.login, ID: loginID, Body: `{"pad":"` + p.body + `","token":"abcd-1234"}`})
	p.repeat(j, 100, 200)
	assert.Equal(t, "***", j.Mask("abcd-1234"))
}

func TestOldTokensStayMaskedWhileMemoryIsBounded(t *testing.T) {
	inBothBudgets(t, func(t *testing.T, j *Journal, p *poller) {
		j.Pin("leak-pinned")
		j.ReplaceSecret("", "leak-current")
		for i := range 2000 {
			token := fmt.Sprintf("leak/%04d", i)
			j.Learn(token)
			script := j.Add(&Entry{Type: QAction, Open: true, Text: strings.ReplaceAll(token, "/", "%2F")})
			if i == 0 {
				j.Add(&Entry{Type: Error, Parent: script, Text: "refused " + token})
			}
			j.End(script, 0, 0, []Change{{Param: p.changes[0].Param, Value: value.Text(token)}}, 1)
		}
		events := j.Events(0, 0)
		assert.Equal(t, "refused ***", events[1].Message)
		assert.Equal(t, value.Text("***"), events[0].Changes[0].Value)
		assert.NotContains(t, asJSON(t, events), "leak")
		assert.Equal(t, "*** *** *** leak/0000", j.Mask("leak-pinned leak-current leak/1999 leak/0000"))
	})
}
