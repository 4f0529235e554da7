package config

import (
	"encoding/json"
	"reflect"
	"slices"
)

// plainElement is an Element without its JSON methods.
type plainElement Element

// UnmarshalJSON also fills in Blank. As in the file, null counts as left out.
func (e *Element) UnmarshalJSON(text []byte) error {
	var given map[string]*json.RawMessage
	if err := json.Unmarshal(text, &given); err != nil {
		return err
	}
	if err := json.Unmarshal(text, (*plainElement)(e)); err != nil {
		return err
	}
	e.Blank = nil
	for field, content := range reflect.ValueOf(*e).Fields() {
		if key := keyOf(field); given[key] != nil && content.IsZero() {
			e.Blank = append(e.Blank, key)
		}
	}
	return nil
}

// MarshalJSON writes the Blank keys too, so that settings mean the same after they are stored, or read and sent back.
func (e Element) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(plainElement(e))
	if err != nil || len(e.Blank) == 0 {
		return text, err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return nil, err
	}
	for field, content := range reflect.ValueOf(e).Fields() {
		if key := keyOf(field); e.isBlank(key) {
			if members[key], err = json.Marshal(content.Interface()); err != nil {
				return nil, err
			}
		}
	}
	return json.Marshal(members)
}

func (e *Element) isBlank(key string) bool { return slices.Contains(e.Blank, key) }
