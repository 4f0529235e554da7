package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMaxValuesReachesTheEngine(t *testing.T) {
	c := load(t, "defaults: {protocol: bare.xml, max_values: 2GiB}\nelements: [{name: a}, {name: b, max_values: 64MiB}]")
	assert.EqualValues(t, 2<<30, c.Elements[0].EngineSettings().MaxValues)
	assert.EqualValues(t, 64<<20, c.Elements[1].EngineSettings().MaxValues)
}
