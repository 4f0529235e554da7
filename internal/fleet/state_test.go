package fleet

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// eachWay runs a test with a restart, and with a reload, as the way to a new configuration.
func eachWay(t *testing.T, first string, test func(t *testing.T, r *rig, next func(elements string))) {
	t.Run("restart", func(t *testing.T) {
		r := newRig(t, first)
		test(t, r, r.restart)
	})
	t.Run("reload", func(t *testing.T) {
		r := newRig(t, first)
		test(t, r, func(elements string) { r.reload(elements) })
	})
}

func TestASavedValueWinsUntilTheConfiguredOneChanges(t *testing.T) {
	eachWay(t, "{name: a, parameters: {site: Ghent}}", func(t *testing.T, r *rig, next func(string)) {
		assert.Equal(t, "Ghent", r.value("a", "site"))
		r.set("a", "site", "set")
		for _, step := range [][2]string{
			{"{name: a, parameters: {1: Ghent}}", "set"},
			{"", ""},
			{"{name: a, parameters: {site: Ghent}}", "set"},
			{"{name: a, parameters: {site: Liège}}", "Liège"},
			{"{name: a}", "Liège"},
		} {
			next(step[0])
			if step[0] != "" {
				assert.Equal(t, step[1], r.value("a", "site"), step[0])
			}
		}
	})
}

func TestAStateLastsUntilTheConfiguredOneChanges(t *testing.T) {
	const first = "{name: a, state: stopped}, {name: b}, {name: c}"
	eachWay(t, first, func(t *testing.T, r *rig, next func(string)) {
		assert.Equal(t, "a=stopped b=active c=active", r.states())
		for name, command := range map[string]Command{"a": Restart, "b": Stop, "c": Pause} {
			require.NoError(t, r.Control(t.Context(), name, command))
		}
		next(first)
		assert.Equal(t, "a=active b=stopped c=paused", r.states())
		next("{name: a, state: paused}, {name: b, state: active, min_gap: 1s}, {name: c, state: stopped}")
		assert.Equal(t, "a=paused b=stopped c=stopped", r.states())
		assert.ErrorIs(t, r.Control(t.Context(), "d", Stop), ErrNotFound)
	})
}

func TestSavedRowsKeepTheirOrderAndDigits(t *testing.T) {
	r := newRig(t, "{name: a}")
	for _, key := range []string{"z", "gone", "a/1", "gone"} {
		r.set("a", "toggle", key)
	}
	r.restart("{name: a}")
	r.set("a", "toggle", "m")
	r.restart("{name: a}")
	var rows []string
	r.Get("a").ScanRows(r.Get("a").Protocol().FindParam("notes"), 0, func(row engine.Row) bool {
		rows = append(rows, row.Key()+"="+row.Value(1).String())
		return true
	})
	assert.Equal(t, []string{"z=18446744073709551615", "a/1=18446744073709551615", "m=18446744073709551615"}, rows)
}

func TestSavedValuesStayOutOfAnUnrelatedProtocol(t *testing.T) {
	r := newRig(t, "{name: a}")
	r.set("a", "site", "kept")
	for _, step := range []struct {
		renamed []string
		want    string
	}{
		{[]string{"Notes", "Other", "site", "power"}, ""},
		{[]string{"Notes", "Other"}, "kept"},
		{[]string{"Notes", "Other", "site", "place"}, "kept"},
	} {
		r.write("notes.xml", strings.NewReplacer(step.renamed...).Replace(r.notes))
		r.reload("{name: a}")
		assert.Equal(t, step.want, r.value("a", "1"), step.renamed)
	}
}

func TestNoValueOrPasswordIsStoredInTheClear(t *testing.T) {
	r := newRig(t, "{name: a, parameters: {site: hunter22}}")
	r.set("a", "site", "hunter22!")
	require.NoError(t, r.Apply(t.Context(), Changes{Create: []config.Element{{Name: "b", Password: "hunter22"}}}))
	files, err := filepath.Glob(filepath.Join(r.store.Dir(), "pollux.db*"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.False(t, strings.Contains(string(data), "hunter22"), file)
	}
}

func TestElementsStopInParallel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "")
		r.write("greeter.xml", greeter)
		var elements strings.Builder
		for i := range 200 {
			fmt.Fprintf(&elements, "{name: e%d, protocol: greeter.xml, address: '127.0.0.%d:1', timeout: 1h, state: paused},", i, i+1)
		}
		r.reload(elements.String())
		for _, e := range r.List() {
			r.set(e.Name(), "greet", "1")
		}
		start := time.Now()
		assert.Len(t, r.reload("").Removed, 200)
		assert.Equal(t, 5*time.Second, time.Since(start))
	})
}

func BenchmarkSetOnASavedParameter(b *testing.B) {
	r := newRig(b, "{name: a}")
	for i := 0; b.Loop(); i++ {
		r.set("a", "site", strconv.Itoa(i))
	}
}

func BenchmarkRestartTenThousand(b *testing.B) {
	var elements strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&elements, "{name: e%d, parameters: {site: Ghent}},", i)
	}
	r := newRig(b, elements.String())
	for b.Loop() {
		r.restart(elements.String())
	}
}

func TestADamagedRecordStopsOnlyItsElement(t *testing.T) {
	r := newRig(t, "{name: a}, {name: b}")
	r.store.Write(store.Record{Kind: savedKind, Owner: "a", Key: "1", Data: []byte("damaged")})
	r.restart("{name: a}, {name: b}")
	assert.Equal(t, "a=error b=active", r.states())
	assert.ErrorContains(t, r.Get("a").Definition().Fault, "cannot be read")
}

func TestASavedRowsKeyIsNotStoredInClear(t *testing.T) {
	r := newRig(t, "{name: a}")
	p := r.Get("a").Protocol()
	record := r.records.savedRecord("a", p, nil, engine.Saved{Param: p.Params[0].ID, Row: true, Key: "session-token"})
	assert.NotContains(t, record.Key+string(record.Data), "session-token")
}
