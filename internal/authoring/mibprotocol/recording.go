package mibprotocol

import (
	"bytes"
	"slices"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
	"github.com/pollux-engine/pollux/internal/lib/mask"
)

// withoutSecrets returns what was read, without secrets: the given ones, the values of secret objects, and their copies.
// An OID cannot be masked, so a row with a secret in its instance is left out.
func (d *Device) withoutSecrets(secrets []string) (masked []reading) {
	isHidden, hasSecretIndex := map[*mib.Object]bool{}, map[*mib.Table]bool{}
	for _, r := range d.readings {
		if _, judged := isHidden[r.object]; !judged {
			isHidden[r.object] = isSecret(r.object)
			hasSecretIndex[r.table] = r.table != nil && slices.ContainsFunc(r.table.Index, func(part mib.Index) bool { return isSecret(part.Object) })
		}
	}
	var known mask.Secrets
	known.Learn(secrets...)
	for _, r := range d.readings {
		if isHidden[r.object] && r.value.Type == pdu.OctetString {
			known.Learn(r.value.Data)
		}
	}
	masker := known.Masker()
	for _, r := range d.readings {
		// The numbers below 128 are encoded as themselves, so text in an instance can be searched as it is.
		if hasSecretIndex[r.table] || len(masker.CopiesIn(string(r.instance))) > 0 {
			continue
		}
		v := r.value
		switch {
		case v.Data == "":
		case isHidden[r.object] && (v.Type == pdu.Integer || v.Type.Unsigned()):
			v.Data = "\x00"
		case isHidden[r.object] || v.Type == pdu.OctetString && slices.Contains(secrets, v.Data):
			v = pdu.Octets(mask.Hidden)
		case v.Type == pdu.OctetString:
			v.Data = masker.Copies(v.Data)
		}
		r.value = v
		masked = append(masked, r)
	}
	return masked
}

func snmprec(readings []reading) ([]byte, error) {
	bindings := make([]pdu.Binding, len(readings))
	for i, r := range readings {
		bindings[i] = pdu.Binding{Name: nameOf(r.object, r.instance), Value: r.value}
	}
	var text bytes.Buffer
	err := recording.Write(&text, bindings)
	return text.Bytes(), err
}
