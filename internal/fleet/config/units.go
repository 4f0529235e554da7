package config

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Duration is a length of time, written like 500ms, 1m30s or 7d.
type Duration time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	written, scale := strings.ToLower(strings.ReplaceAll(string(text), " ", "")), time.Duration(1)
	if days, ok := strings.CutSuffix(written, "d"); ok && strings.Trim(days, "0123456789.") == "" {
		written, scale = days+"h", 24
	}
	parsed, err := time.ParseDuration(written)
	if err != nil || parsed < 0 || parsed > math.MaxInt64/scale {
		return errors.New("write a length of time with its unit, such as 500ms, 5s, 1h30m or 7d")
	}
	*d = Duration(parsed * scale)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// Size is a number of bytes, written like 65536, 64KiB or 32MB.
type Size int64

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes > math.MaxInt64 || strings.Contains(string(text), ",") { // 1,5MB would be read as 15MB
		return errors.New("write a size such as 65536, 64KiB or 1.5MiB")
	}
	*s = Size(bytes)
	return nil
}

// MarshalText implements encoding.TextMarshaler. It does not round.
func (s Size) MarshalText() ([]byte, error) {
	if s%(1<<20) == 0 {
		return append(strconv.AppendInt(nil, int64(s>>20), 10), "MiB"...), nil
	}
	return strconv.AppendInt(nil, int64(s), 10), nil
}
