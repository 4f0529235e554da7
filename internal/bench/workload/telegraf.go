package workload

import (
	"fmt"
	"strconv"
	"strings"
)

// TelegrafParser is one way for Telegraf to read a workload's replies.
type TelegrafParser struct {
	Name      string
	input     string // ends each input's section
	processor string
}

// TelegrafParsers returns the ways that may be Telegraf's fastest for the workload. The others, such as json_v2, are slower.
func (w Workload) TelegrafParsers() []TelegrafParser {
	if w.Format == SNMP {
		return []TelegrafParser{{Name: "snmp", input: w.telegrafSNMP()}}
	}
	n, fields := w.Format.notation(), w.Fields()
	key := fields[0]
	switch w.Format {
	case JSON:
		tags := ""
		if w.Rows > 0 {
			tags = strconv.Quote(key.Name)
		}
		return []TelegrafParser{
			{Name: "json", input: fmt.Sprintf("data_format = 'json'\ntag_keys = [%s]\njson_string_fields = [%s]", tags,
				join(fields[:texts], ", ", func(_ int, f Field) string { return strconv.Quote(f.Name) }))},
			{"starlark", "data_format = 'value'\ndata_type = 'string'", "[[processors.starlark]]\nsource = '''\n" + w.starlark() + "'''"},
		}
	case NestedJSON:
		return []TelegrafParser{{Name: "json", input: fmt.Sprintf(
			"data_format = 'json'\njson_query = %q\ntag_keys = ['about_%s']\njson_string_fields = ['about_*']", n.rows, key.Name)}}
	case CSV:
		return []TelegrafParser{{Name: "csv", input: fmt.Sprintf("data_format = 'csv'\ncsv_header_row_count = 1\ncsv_tag_columns = [%q]", key.Name)}}
	}
	paths := join(fields[1:], "\n", func(_ int, f Field) string {
		if f.Numeric {
			return fmt.Sprintf("%s = %q", f.Name, "number("+n.path(f)+")")
		}
		return fmt.Sprintf("%s = %q", f.Name, n.path(f))
	})
	return []TelegrafParser{{Name: "xpath", input: fmt.Sprintf(
		"data_format = 'xml'\n[[inputs.http.xpath]]\nmetric_selection = %q\ntags = {%s = %q}\n[inputs.http.xpath.fields]\n%s",
		n.rows, key.Name, n.path(key), paths)}}
}

func (w Workload) starlark() string {
	const head = "load('json.star', 'json')\ndef apply(metric):\n  parsed = json.decode(metric.fields.pop('value'))\n"
	if w.Rows == 0 {
		return head + "  metric.fields.update(parsed)\n  return metric\n"
	}
	return head + fmt.Sprintf(`  url, metrics = metric.tags['url'], []
  for row in parsed:
    one = Metric('http')
    one.tags['url'] = url
    one.tags[%[1]q] = row.pop(%[1]q)
    one.fields.update(row)
    metrics.append(one)
  return metrics
`, w.Fields()[0].Name)
}

// TelegrafConfig returns a configuration that discards what it reads. Each list of URLs gets an input of its own,
// because an input waits for its slowest device.
func (w Workload) TelegrafConfig(parser TelegrafParser, lists ...[]string) string {
	var config strings.Builder
	fmt.Fprintf(&config, `[agent]
interval = %q
round_interval = false
flush_interval = '1s'
metric_buffer_limit = 200000
omit_hostname = true
quiet = true
snmp_translator = 'gosmi'
skip_processors_after_aggregators = true
[[outputs.discard]]
%s
`, w.Period, parser.processor)
	for _, urls := range lists {
		if len(urls) > 0 && w.Format == SNMP {
			fmt.Fprintf(&config, "[[inputs.snmp]]\nagents = ['%s']\n%s\n", strings.Join(urls, "', '"), parser.input)
		} else if len(urls) > 0 {
			fmt.Fprintf(&config, "[[inputs.http]]\nurls = ['%s']\ninsecure_skip_verify = %t\n%s\n", strings.Join(urls, "', '"), w.TLS, parser.input)
		}
	}
	return config.String()
}
