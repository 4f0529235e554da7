package mask

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnOutlineHoldsNoValue(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": "x\":", "b" : [-1.5e3, true, {"c2": null}]}`:                                                                   `{"a": "***", "b" : ["***", true, {"c2": null}]}`,
		`<?xml version="1.0" encoding="latin1"?><s:a xmlns:s="urn:s" id='7'> <b>x</b><!-- y --><c d="z"/><![CDATA[w]]></s:a>`: `<s:a xmlns:s="urn:s" id="***"> <b>***</b><c d="***"/>***</s:a>`,
		`{"cut": "sho`: Hidden,
		`<s3cret>`:     Hidden,
		`"quoted"`:     Hidden,
		`12345678`:     Hidden,
	} {
		assert.Equal(t, want, Outline(text))
	}
}
