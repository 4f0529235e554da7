package fleet

import (
	"maps"
	"slices"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/protocols"
)

// ruleCheck judges the templates' rules by the elements made through the API, which loading the file knows nothing of.
type ruleCheck struct {
	config *config.Config
	uses   map[templateUse]bool // as of the last check
	told   protocols.Findings
}

// templateUse is all that an element adds to the judgement.
type templateUse struct {
	alarms, trends string
	protocol       *protocols.Protocol
}

func templateUseOf(d *Definition) templateUse {
	settings := d.Settings()
	return templateUse{settings.Alarms, settings.Trends, d.Protocol}
}

// doubtRules logs and returns the findings that are new after some changes. It needs mu.
func (f *Fleet) doubtRules(changes map[string]*Definition) (found protocols.Findings) {
	check, c := &f.rules, f.catalog.config
	if check.config != c {
		*check = ruleCheck{config: c}
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(changes)), func(d *Definition) bool {
		return d != nil && d.Fault == nil && !d.FromFile() && !check.uses[templateUseOf(d)]
	}) {
		return nil
	}
	elements := slices.DeleteFunc(slices.Collect(maps.Values(f.defined)), func(d *Definition) bool { return d.Fault != nil })
	check.uses = map[templateUse]bool{}
	for _, d := range elements {
		check.uses[templateUseOf(d)] = true
	}
	known := slices.Concat(check.told, c.RuleWarnings(c.Elements))
	check.told = c.RuleWarnings(elements)
	for _, finding := range check.told {
		if !slices.Contains(known, finding) {
			f.options.Log.Warn("a template's rule does not fit the elements made through the API", "finding", finding.String())
			found = append(found, finding)
		}
	}
	return found
}
