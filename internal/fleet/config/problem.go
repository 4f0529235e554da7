package config

import "strings"

// Problem is a mistake in settings.
type Problem struct {
	Path    string `json:"path"` // the keys and list indexes that lead to it, such as connections.0.address
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

// Problems is a list of mistakes, and the error that names them.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Message + "; " + problem.Remedy
	}
	return strings.Join(lines, "\n")
}

func (p *Problems) add(path, message, remedy string) { *p = append(*p, Problem{path, message, remedy}) }

// checker is a part of the settings that can find its own mistakes, once it has been decoded.
type checker interface{ Check() []Problem }
