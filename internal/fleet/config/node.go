package config

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// locate returns the node at a dotted path, or the nearest one above it and false.
func locate(node *yaml.Node, path string) (*yaml.Node, bool) {
	node = resolveAlias(node)
	if path == "" {
		return node, true
	}
	if node.Kind == yaml.SequenceNode {
		first, rest, _ := strings.Cut(path, ".")
		if i, err := strconv.Atoi(first); err == nil && i >= 0 && i < len(node.Content) {
			return locate(node.Content[i], rest)
		}
	}
	nearest := node
	for _, entry := range entries(node) { // a key may itself hold a dot
		if rest, ok := strings.CutPrefix(path, entry.key.Value); ok && (rest == "" || rest[0] == '.') {
			nearest, ok = locate(entry.value, strings.TrimPrefix(rest, "."))
			if ok {
				return nearest, true
			}
		}
	}
	return nearest, false
}

type entry struct{ key, value *yaml.Node }

// entries lists a mapping's keys and values, followed by those that << merges in and it does not override.
func entries(node *yaml.Node) []entry {
	var all []entry
	for mappings, i := []*yaml.Node{node}, 0; i < len(mappings); i++ {
		mapping := mappings[i]
		for j := 0; mapping.Kind == yaml.MappingNode && j < len(mapping.Content); j += 2 {
			key, value := resolveAlias(mapping.Content[j]), resolveAlias(mapping.Content[j+1])
			switch {
			case key.Value == "<<" && value.Kind != yaml.ScalarNode:
				mappings = appendMerged(mappings, value)
			case i == 0 || !slices.ContainsFunc(all, func(e entry) bool { return e.key.Value == key.Value }):
				all = append(all, entry{key, value})
			}
		}
	}
	return all
}

// appendMerged adds each mapping once, so that merges that repeat or loop end.
func appendMerged(mappings []*yaml.Node, merged *yaml.Node) []*yaml.Node {
	list := []*yaml.Node{merged}
	if merged.Kind == yaml.SequenceNode {
		list = merged.Content
	}
	for _, mapping := range list {
		mapping = resolveAlias(mapping)
		if !slices.Contains(mappings, mapping) {
			mappings = append(mappings, mapping)
		}
	}
	return mappings
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }
