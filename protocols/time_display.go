package protocols

// TimeDisplay is the option of Measurement/Type that shows a number as a duration or a date, or "".
type TimeDisplay string
