package protocoltest

import (
	"encoding/xml"
	"os"
	"slices"
	"strconv"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Seconds string        `xml:"time,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func countJUnit(outcomes ...outcome) junitCounts {
	passed, failed, broken := tally(outcomes)
	return junitCounts{passed + failed + broken, failed, broken}
}

// writeJUnit reports a file with mistakes as one test with an error.
func writeJUnit(path string, outcomes []outcome) error {
	report := junitReport{junitCounts: countJUnit(outcomes...)}
	for _, file := range outcomes {
		suite := junitSuite{Name: file.path, junitCounts: countJUnit(file)}
		for _, r := range file.results {
			c := junitCase{Name: r.name, Class: file.path, Seconds: strconv.FormatFloat(r.took.Seconds(), 'f', 3, 64)}
			if len(r.mismatches) > 0 {
				c.Failure = &junitProblem{r.mismatches[0].text, r.explain(file.path)}
			}
			suite.Cases = append(suite.Cases, c)
		}
		if file.loadErrors != "" {
			suite.Cases = append(suite.Cases, junitCase{Name: file.path, Class: file.path, Error: &junitProblem{"the file has mistakes", file.loadErrors}})
		}
		report.Suites = append(report.Suites, suite)
	}
	data, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, slices.Concat([]byte(xml.Header), data, []byte("\n")), 0o644)
}
