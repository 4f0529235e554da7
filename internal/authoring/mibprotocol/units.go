package mibprotocol

import (
	"strconv"
	"strings"
	"sync"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
)

var (
	// fraction finds the scale at the start of a unit. Its groups are a word, the zeros of 0.01, those of 1/100,
	// and the unit's first letter if no space comes before it.
	fraction = codegen.LazyRegexp(`(?i)^(?:(tenth|hundredth|thousandth)s?|x?0?\.(0{0,8})1|1/1(0{1,9})(?:ths?)?)(?:[- ]+(?:of )?(?:an? )?|\b|([a-z%]))`)
	// unitPhrase finds what may be a unit in a description, as in "The voltage in tenths of volts."
	unitPhrase = codegen.LazyRegexp(`(?i)(?:, in ([\w %./-]+?),|\(in ([\w %./-]+?)\)|\bin (?:units of )?([\w %./-]+?)(?:\.\s|\.?$))`)
	// scaleWord finds a hint that the number is not simply in that unit.
	scaleWord = codegen.LazyRegexp(`(?i)multipl|divid|scal|factor|times|tenth|hundred|thousand|\*|\bx ?10|0\.0*1|/ ?10|e\.g|example|represent|resolution|steps`)

	symbols = sync.OnceValue(func() map[string]string {
		symbols := map[string]string{}
		for symbol, spellings := range map[string]string{
			"s": "second,sec", "ms": "millisecond,msec", "µs": "microsecond,usec", "ns": "nanosecond", "min": "minute", "h": "hour", "days": "day",
			"%": "percent,percentage,%", "°C": "celsius,celcius,centigrade,degreec,degreesc,degc", "°F": "fahrenheit,degreef,degreesf,degf", //nolint:misspell // as MIBs spell it
			"V": "volt,vac,vdc,rmsvolt,voltdc,voltac,voltsdc,voltsac", "mV": "millivolt", "A": "amp,ampere,rmsamp,ampdc,ampsdc", "mA": "milliamp,milliampere",
			"W": "watt", "mW": "milliwatt", "kW": "kilowatt", "VA": "va,voltamp,voltampere", "Wh": "watthour", "kWh": "kwh,kilowatthour",
			"Hz": "hz,hertz", "kHz": "khz,kilohertz", "MHz": "mhz,megahertz", "GHz": "ghz", "rpm": "rpm",
			"dB": "db,decibel", "dBm": "dbm", "dBmV": "dbmv", "dBµV": "dbuv",
			"B": "byte,octet", "kB": "kbyte,kilobyte", "MB": "mbyte,megabyte",
			"bit/s": "bitspersecond,bits/second,bits/sec,bit/s,bits/s", "kbit/s": "kilobitspersecond,kbit/s,kbits/s", "Mbit/s": "megabitspersecond,mbit/s",
		} {
			for spelling := range strings.SplitSeq(spellings, ",") {
				symbols[spelling], symbols[spelling+"s"] = symbol, symbol
			}
		}
		return symbols
	})
)

// unit is how a number from the device is shown: divided by 10 to the power of decimals, with a symbol.
type unit struct {
	symbol   string
	decimals int
}

// parseUnit reads a text such as "0.1 degrees Celsius". A unit that is not known keeps its own words.
func parseUnit(text string) (u unit, known bool) {
	whole, match := text, fraction().FindStringSubmatch(text)
	if match != nil {
		switch {
		case match[1] != "":
			u.decimals = map[string]int{"tenth": 1, "hundredth": 2, "thousandth": 3}[strings.ToLower(match[1])]
		case match[3] != "":
			u.decimals = len(match[3])
		default:
			u.decimals = len(match[2]) + 1
		}
		text = match[4] + text[len(match[0]):]
	}
	spelling := strings.NewReplacer(" ", "", "-", "").Replace(strings.ToLower(text))
	if strings.HasPrefix(text, "-") { // -dBm says that the sign is left out
		spelling = text
	}
	if u.decimals == 0 && (spelling == "centiseconds" || spelling == "deciseconds") {
		return unit{"s", map[byte]int{'c': 2, 'd': 1}[spelling[0]]}, true
	}
	for _, candidate := range []string{spelling, strings.TrimPrefix(spelling, "degrees"), strings.TrimPrefix(spelling, "degree")} {
		if symbol := symbols()[candidate]; symbol != "" {
			return unit{symbol, u.decimals}, true
		}
	}
	if match != nil && (match[4] != "" || strings.ContainsAny(text, "0123456789")) { // no plain scale, as in "0.1 to 0.5 dB"
		return unit{symbol: whole}, false
	}
	u.symbol = text
	return u, isOneOf(text, "bps kbps mbps")
}

// unitOf returns a number's unit, and whether that was taken from its description.
func unitOf(o *mib.Object) (u unit, described bool) {
	if o.Base == mib.TimeTicks || o.Is("TimeInterval") {
		return unit{"s", 2}, false
	}
	u, _ = parseUnit(o.Units)
	if digits, scaled := strings.CutPrefix(o.DisplayHint, "d-"); scaled {
		// The units often repeat the hint, as with d-1 and "0.1 dB". That is one division, not two.
		if decimals, err := strconv.Atoi(digits); err == nil && decimals > 0 && decimals <= 18 {
			u.decimals = decimals
			return u, false
		}
	}
	if o.Units != "" {
		return u, false
	}
	return describedUnit(o.Description)
}

// describedUnit serves SMIv1, which has no UNITS. It takes a known unit from the first sentence, if nothing else speaks of a scale.
func describedUnit(description string) (unit, bool) {
	first, _, _ := strings.Cut(description, ". ")
	match := unitPhrase().FindStringSubmatch(first)
	if match == nil {
		return unit{}, false
	}
	phrase := match[1] + match[2] + match[3]
	u, known := parseUnit(phrase)
	if !known || scaleWord().MatchString(strings.Replace(description, phrase, "", 1)) {
		return unit{}, false
	}
	return u, true
}

// divisor returns 10 to the power of the decimals.
func (u unit) divisor() string { return "1" + strings.Repeat("0", u.decimals) }

// format writes a number from the device as it is shown, exactly.
func (u unit) format(n int64) string {
	digits, negative := strings.CutPrefix(strconv.FormatInt(n, 10), "-")
	digits = strings.Repeat("0", max(0, u.decimals+1-len(digits))) + digits
	point := len(digits) - u.decimals
	text := strings.TrimSuffix(digits[:point]+"."+strings.TrimRight(digits[point:], "0"), ".")
	if negative {
		return "-" + text
	}
	return text
}
