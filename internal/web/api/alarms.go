package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
)

// AlarmFilter is the query that the lists of alarms and of their events share.
type AlarmFilter struct {
	Page
	Element     string `query:"element"`
	Parameter   string `query:"parameter" doc:"A name."`
	MinSeverity string `query:"min_severity" enum:"warning,minor,major,critical,timeout"`
}

func (a *API) alarmFilter(v *visit, in AlarmFilter) alarms.Filter {
	var least alarms.Severity
	_ = least.UnmarshalText([]byte(in.MinSeverity)) // it has been checked, and without one it stays normal
	return alarms.Filter{
		Element: in.Element, Parameter: in.Parameter, MinSeverity: least,
		Sees: func(element string) bool { return v.caller.Unlimited() || a.seesName(v, element) },
		SeesPast: func(element, incarnation string) bool {
			return a.seesPast(v, element, incarnation) && (in.Element == "" || a.isCurrent(element, incarnation))
		},
	}
}

type activeQuery struct {
	AlarmFilter
	Acknowledged string `query:"acknowledged" enum:"true,false"`
	Masked       string `query:"masked" enum:"true,false"`
}

type historyQuery struct {
	AlarmFilter
	Alarm string           `query:"alarm" doc:"An alarm's id."`
	Type  alarms.EventType `query:"type" enum:"raised,changed,cleared,acknowledged,masked,unmasked"`
	From  time.Time        `query:"from"`
	To    time.Time        `query:"to"`
}

// AlarmPath is the path of an alarm or a mask.
type AlarmPath struct {
	ID string `path:"id"`
}

type alarmExchangeQuery struct {
	AlarmPath
	Event string `query:"event" doc:"The id of one of the alarm's events; by default its latest."`
}

type acknowledgement struct {
	Comment string `json:"comment,omitempty" maxLength:"1000"`
}

type newMask struct {
	Duration config.Duration `json:"duration" example:"2h"`
	Comment  string          `json:"comment,omitempty" maxLength:"1000"`
}

// longestMask keeps a slip of the pen from silencing an alarm for good.
const longestMask = 366 * 24 * time.Hour

func (a *API) alarmRoutes() {
	handle(a, route{id: "list-alarms", pattern: "GET /alarms", need: viewer, reach: mergedAlarms, summary: "List the active alarms, oldest first"}, a.listAlarms)
	handle(a, route{id: "list-alarm-history", pattern: "GET /alarms/history", need: viewer, reach: mergedLog("time"),
		summary: "List what happened to alarms, newest first"}, a.listAlarmHistory)
	handle(a, route{id: "get-alarm", pattern: "GET /alarms/{id}", need: viewer, reach: whereAlarmIs, summary: "Get an active alarm"},
		func(v *visit, in *AlarmPath) (*reply[alarms.Alarm], error) {
			alarm, err := a.findAlarm(v, in.ID)
			return &reply[alarms.Alarm]{alarm}, err
		})
	handle(a, route{id: "get-alarm-exchange", pattern: "GET /alarms/{id}/exchange", need: viewer, reach: whereLogged,
		summary: "Get the exchange that gave an active or a cleared alarm its severity"},
		func(v *visit, in *alarmExchangeQuery) (*reply[list[stream.Event]], error) {
			events, err := a.alarmExchange(v, in)
			return &reply[list[stream.Event]]{list[stream.Event]{Items: events}}, err
		})
	handle(a, route{id: "acknowledge-alarm", pattern: "POST /alarms/{id}/acknowledge", need: operator, reach: whereAlarmIs, summary: "Acknowledge an alarm"},
		func(v *visit, in *struct {
			AlarmPath
			Body *acknowledgement
		}) (*reply[alarms.Alarm], error) {
			remark := alarms.Remark{User: v.caller.String()}
			if in.Body != nil {
				remark.Comment = in.Body.Comment
			}
			alarm, err := a.findAlarm(v, in.ID)
			if err == nil {
				alarm, err = a.Writes.Acknowledge(v, in.ID, remark)
			}
			return &reply[alarms.Alarm]{*a.withoutSecrets(alarm)}, err
		})
	a.maskRoutes()
}

func (a *API) maskRoutes() {
	handle(a, route{id: "mask-alarm", pattern: "POST /alarms/{id}/mask", need: operator, reach: whereAlarmIs, status: http.StatusCreated,
		summary: "Mask an alarm, and any that follow it on the same value"},
		func(v *visit, in *struct {
			AlarmPath
			Body newMask
		}) (*reply[alarms.Mask], error) {
			if _, err := a.findAlarm(v, in.ID); err != nil {
				return nil, err
			}
			return a.makeMask(v, a.Alarms.MaskAlarm, in.ID, in.Body)
		})
	handle(a, route{id: "mask-element", pattern: "POST /elements/{element}/mask", need: operator, reach: atOwner, status: http.StatusCreated,
		summary: "Mask all of an element's alarms"},
		func(v *visit, in *struct{ Body newMask }) (*reply[alarms.Mask], error) {
			return a.makeMask(v, a.Alarms.MaskElement, v.element.Name(), in.Body)
		})
	handle(a, route{id: "list-masks", pattern: "GET /masks", need: viewer, reach: mergedBy("id"), summary: "List the masks in force"},
		func(v *visit, in *Page) (*reply[list[alarms.Mask]], error) {
			return pageByName(*in, a.masks(v), func(m alarms.Mask) string { return m.ID })
		})
	handle(a, route{id: "unmask", pattern: "DELETE /masks/{id}", need: operator, reach: whereActive, summary: "End a mask early"},
		func(v *visit, in *AlarmPath) (*nothing, error) {
			masks := a.masks(v)
			i := slices.IndexFunc(masks, func(m alarms.Mask) bool { return m.ID == in.ID })
			if i < 0 {
				return nil, refuse(http.StatusNotFound, "there is no mask %q", in.ID)
			}
			v.audit.Element = masks[i].Element
			v.note("%s %s %s", masks[i].Scope, masks[i].Parameter, masks[i].Key)
			return nil, a.Alarms.Unmask(v, masks[i], alarms.Remark{User: v.caller.String()})
		})
}

func (a *API) listAlarms(v *visit, in *activeQuery) (*reply[list[*alarms.Alarm]], error) {
	after, err := cursorOf[string](in.Page)
	if err != nil {
		return nil, err
	}
	differs := func(wanted string, is bool) bool { return wanted != "" && (wanted == "true") != is }
	page := pageOf(in.Page, func(yield func(*alarms.Alarm) bool) {
		for alarm := range a.Alarms.Active(a.alarmFilter(v, in.AlarmFilter), after) {
			if !differs(in.Acknowledged, alarm.Acknowledged != nil) && !differs(in.Masked, !alarm.MaskedUntil.IsZero()) && !yield(alarm) {
				return
			}
		}
	}, func(alarm *alarms.Alarm) string { return alarm.ID })
	for i, alarm := range page.Body.Items {
		page.Body.Items[i] = a.withoutSecrets(*alarm)
	}
	page.Body.Missing = v.missing
	return page, nil
}

func (a *API) listAlarmHistory(v *visit, in *historyQuery) (*reply[list[alarms.Event]], error) {
	before, err := cursorOf[int64](in.Page)
	if err = cmp.Or(err, checkRange(in.From, in.To)); err != nil {
		return nil, err
	}
	in.Limit = min(in.Limit, maxLogPage)
	events, err := a.Alarms.History(v, alarms.Query{
		Filter: a.alarmFilter(v, in.AlarmFilter), Alarm: in.Alarm, Type: in.Type, From: in.From, To: in.To, Before: before, Limit: in.Limit + 1,
	})
	if err != nil {
		return nil, err
	}
	for i := range events {
		events[i].Alarm = *a.withoutSecrets(events[i].Alarm)
	}
	return pageOf(in.Page, slices.Values(events), func(e alarms.Event) int64 { return e.Seq }), nil
}

// withoutSecrets hides what has become a secret since the alarm got its value.
func (a *API) withoutSecrets(alarm alarms.Alarm) *alarms.Alarm {
	if e := a.Fleet.Get(alarm.Element); e != nil {
		j := e.Stream()
		alarm.Key, alarm.Value, alarm.Display = j.Key(nil, alarm.Key), j.MaskValueAgain(alarm.Value), j.MaskAgain(alarm.Display)
	}
	return &alarm
}

// alarmExchange likewise hides what has become a secret since the exchange was taken.
func (a *API) alarmExchange(v *visit, in *alarmExchangeQuery) ([]stream.Event, error) {
	element, events, err := a.Alarms.Exchange(v, a.alarmFilter(v, AlarmFilter{}), in.ID, in.Event)
	if e := a.Fleet.Get(element); e != nil {
		for i := range events {
			e.Stream().MaskEventAgain(&events[i])
		}
	}
	return events, err
}

// findAlarm returns an active alarm, and names it in the audit log. One outside the caller's scope does not exist.
func (a *API) findAlarm(v *visit, id string) (alarms.Alarm, error) {
	alarm, found := a.Alarms.Get(id)
	if !found || !a.seesName(v, alarm.Element) {
		return alarms.Alarm{}, refuse(http.StatusNotFound, "there is no active alarm %q", id)
	}
	alarm = *a.withoutSecrets(alarm)
	v.audit.Element = alarm.Element
	v.note("%s alarm %s %s %s", alarm.Severity, id, alarm.Parameter, alarm.Key)
	return alarm, nil
}

func (a *API) masks(v *visit) []alarms.Mask {
	masks := slices.DeleteFunc(a.Alarms.Masks(), func(m alarms.Mask) bool { return !a.seesName(v, m.Element) })
	for i := range masks {
		a.hideKey(&masks[i])
	}
	return masks
}

// hideKey is withoutSecrets for a mask.
func (a *API) hideKey(m *alarms.Mask) {
	if e := a.Fleet.Get(m.Element); e != nil {
		m.Key = e.Stream().Key(nil, m.Key)
	}
}

type masker func(ctx context.Context, target string, length time.Duration, remark alarms.Remark) (alarms.Mask, error)

func (a *API) makeMask(v *visit, mask masker, target string, in newMask) (*reply[alarms.Mask], error) {
	length := time.Duration(in.Duration)
	if length <= 0 || length > longestMask {
		return nil, refuse(http.StatusUnprocessableEntity, "a mask's duration is more than zero, and at most 366d")
	}
	v.note("%s for %s", cmp.Or(v.audit.Detail, "all alarms"), length)
	made, err := mask(v, target, length, alarms.Remark{User: v.caller.String(), Comment: in.Comment})
	a.hideKey(&made)
	return &reply[alarms.Mask]{made}, err
}
