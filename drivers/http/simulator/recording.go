package simulator

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/drivers/http/har"
	"github.com/pollux-engine/pollux/internal/lib/mask"
)

// Replay returns the replies that play a recording.
func Replay(exchanges []har.Exchange) (replies []Reply) {
	for _, x := range withoutChallenges(exchanges) {
		reply := Reply{
			Request: Pattern{Method: x.Method, Target: x.Target, Host: hostOf(x.Origin)}, Recorded: true, RequestBody: x.RequestBody,
			Status: x.Status, Reason: x.Reason, Headers: x.Headers, Body: x.Body, Incomplete: x.Incomplete, Fault: faultOf(x.Cause),
		}
		if x.RequestCut {
			reply.RequestBody += mask.Hidden
		}
		replies = append(replies, reply)
	}
	return replies
}

// pollTimes returns the times at which the most frequent request was made.
func pollTimes(exchanges []har.Exchange) (busiest []time.Time) {
	times := map[string][]time.Time{}
	for _, x := range withoutChallenges(exchanges) {
		key := x.Origin + canonicalLine(x.Method, x.Target) + "\n\n" + canonicalBody(x.RequestBody)
		times[key] = append(times[key], x.Started)
		if len(times[key]) > len(busiest) {
			busiest = times[key]
		}
	}
	return busiest
}

// withoutChallenges leaves out each 401 whose request was sent again with credentials, so that a replay needs none.
func withoutChallenges(exchanges []har.Exchange) (kept []har.Exchange) {
	for i, x := range exchanges {
		if !isAnsweredChallenge(x, exchanges[i+1:]) {
			kept = append(kept, x)
		}
	}
	return kept
}

func isAnsweredChallenge(x har.Exchange, later []har.Exchange) bool {
	if x.Status != http.StatusUnauthorized || har.Header(x.Headers, "WWW-Authenticate") == "" {
		return false
	}
	const window = 16 // other requests that may have come between the two
	later = later[:min(len(later), window)]
	i := slices.IndexFunc(later, func(y har.Exchange) bool { return y.Method == x.Method && y.Origin == x.Origin && y.Target == x.Target })
	return i >= 0 && har.Header(later[i].RequestHeaders, "Authorization") != ""
}

func faultOf(cause string) Fault {
	switch fault := Fault(cause); fault {
	case "", Timeout, Malformed:
		return fault
	}
	return Closed
}

// Origins lists a recording's origins, from the one with the most exchanges to the one with the fewest.
func Origins(exchanges []har.Exchange) []string {
	counts := map[string]int{}
	for _, x := range exchanges {
		counts[x.Origin]++
	}
	origins := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(origins, func(a, b string) int { return counts[b] - counts[a] })
	return origins
}
