package engine_test

import (
	"fmt"
	"regexp"
	"strings"
)

// protocol puts pieces of XML under their sections. Each line is one item.
func protocol(parts ...string) string {
	sections := map[string]string{}
	kind := `<Type>http</Type>`
	for item := range strings.SplitSeq(strings.Join(parts, "\n"), "\n") {
		switch tag := regexp.MustCompile(`\w+`).FindString(item); tag {
		case "Type":
			kind = item
		case "Session":
			sections["HTTP"] += item + "\n"
		default:
			sections[tag+"s"] += item + "\n"
		}
	}
	xml := "<Protocol><Name>Test</Name>" + kind
	for _, name := range []string{"Params", "HTTP", "Groups", "Triggers", "Actions", "Timers", "QActions", "Threads"} {
		xml += "<" + name + ">\n" + sections[name] + "</" + name + ">"
	}
	return xml + "</Protocol>"
}

func lines(parts ...string) string { return strings.Join(parts, "\n") }

func list(tag string, ids []int) (xml string) {
	for _, id := range ids {
		xml += fmt.Sprintf("<%s>%d</%s>", tag, id, tag)
	}
	return xml
}

// with adds attributes to an item's own tag.
func with(attributes, item string) string {
	return strings.Replace(item, ` id=`, " "+attributes+` id=`, 1)
}

func param(id int, name, kind, interprete string, inner []string) string {
	return fmt.Sprintf(`<Param id="%d"><Name>%s</Name><Type>%s</Type><Interprete><Type>%s</Type></Interprete>%s</Param>`,
		id, name, kind, interprete, strings.Join(inner, ""))
}

func text(id int, name string, inner ...string) string {
	return param(id, name, "read", "string", inner)
}
func number(id int, name string, inner ...string) string {
	return param(id, name, "read", "double", inner)
}
func writer(id int, name string, inner ...string) string {
	return param(id, name, "write", "string", inner)
}

func from(id int, path string) string { return fmt.Sprintf(`<Extract from="%d" json="%s"/>`, id, path) }
func cell(path string) string         { return fmt.Sprintf(`<Extract json="%s"/>`, path) }

// table takes columns with the ids that follow its own.
func table(id int, name, inner string, columns ...string) string {
	options := ""
	for i := range columns {
		options += fmt.Sprintf(`<ColumnOption idx="%d" pid="%d" options=""/>`, i, id+1+i)
	}
	return lines(fmt.Sprintf(`<Param id="%d"><Name>%s</Name><Type>array</Type><ArrayOptions index="0">%s</ArrayOptions>%s</Param>`,
		id, name, options, inner), lines(columns...))
}

func exchange(verb, url, request string, content int) string {
	response := ""
	if content != 0 {
		response = fmt.Sprintf(`<Content pid="%d"/>`, content)
	}
	if !strings.HasPrefix(url, "pid=") {
		url = `url="` + url + `"`
	}
	return fmt.Sprintf(`<Connection id="1"><Request verb="%s" %s>%s</Request><Response>%s</Response></Connection>`, verb, url, request, response)
}

func session(id int, exchanges ...string) string {
	xml := ""
	for i, x := range exchanges {
		xml += strings.Replace(x, `id="1"`, fmt.Sprintf(`id="%d"`, i+1), 1)
	}
	return fmt.Sprintf(`<Session id="%d">%s</Session>`, id, xml)
}

func get(id int, url string, content int) string {
	return session(id, exchange("GET", url, "", content))
}

func group(id int, sessions ...int) string {
	return fmt.Sprintf(`<Group id="%d"><Type>poll</Type><Content>%s</Content></Group>`, id, list("Session", sessions))
}

func actionGroup(id int, kind string, actions ...int) string {
	return fmt.Sprintf(`<Group id="%d"><Type>%s</Type><Content>%s</Content></Group>`, id, kind, list("Action", actions))
}

// pages gives each id a session that gets /id, and a group.
func pages(ids ...int) string {
	var parts []string
	for _, id := range ids {
		parts = append(parts, get(id, fmt.Sprint("/", id), 0), group(id, id))
	}
	return lines(parts...)
}

func trigger(id int, on string, onID int, time string, actions ...int) string {
	head := fmt.Sprintf(`<On id="%d">%s</On><Time>%s</Time>`, onID, on, time)
	switch on {
	case "":
		head = ""
	case "protocol":
		head = strings.Replace(head, ` id="0"`, "", 1)
	}
	return fmt.Sprintf(`<Trigger id="%d">%s<Type>action</Type><Content>%s</Content></Trigger>`, id, head, list("Id", actions))
}

// action takes the Type tag's attributes after a space: `copy id="5"`.
func action(id int, kind, on string, onID int) string {
	attributes := regexp.MustCompile(` \w+=".*`).FindString(kind)
	target := fmt.Sprintf(` id="%d"`, onID)
	if on == "protocol" {
		target = ""
	}
	return fmt.Sprintf(`<Action id="%d"><On%s>%s</On><Type%s>%s</Type></Action>`, id, target, on, attributes, strings.TrimSuffix(kind, attributes))
}

func timer(id int, period string, groups ...int) string {
	return fmt.Sprintf(`<Timer id="%d"><Time>%s</Time><Interval>0</Interval><Content>%s</Content></Timer>`, id, period, list("Group", groups))
}

func qaction(id, trigger int, code string) string {
	return fmt.Sprintf(`<QAction id="%d" encoding="javascript" triggers="%d"><![CDATA[%s]]></QAction>`, id, trigger, strings.ReplaceAll(code, "\n", " "))
}

// button is a write parameter, a trigger and an action, all with one id.
func button(id int, name, kind, on string, onID int) string {
	return lines(writer(id, name), trigger(id, "parameter", id, "change", id), action(id, kind, on, onID))
}

func script(id int, name, code string) string { return lines(writer(id, name), qaction(id, id, code)) }

const hourly = "3600000"

// polled is timer 1, group 1 and session 1, which gets / into the parameter body, 20.
func polled(period string) string {
	return lines(text(20, "body"), get(1, "/", 20), group(1, 1), timer(1, period, 1))
}
