package chrono

// scanUsualISO is the short cut for nearly every row that is loaded: it reads
// 2024-01-31T10:00:00, then nothing, Z or .123Z or the like, at fixed positions.
// It reports false for anything else, valid or not.
func scanUsualISO(s string, spaceForT bool) (int64, bool) {
	if len(s) < len("2024-01-31T10:00:00") || s[10] != 'T' && (s[10] != ' ' || !spaceForT) {
		return 0, false
	}
	// Each byte of a word becomes its digit, or zero for the right separator.
	const (
		dateShape  = 0x2d_3030_2d_30303030  // "0000-00-", last byte first
		clockShape = 0x3030_3a_3030_3a_3030 // "00:00:00"
		dateMarks  = 0xff_0000_ff_00000000
		clockMarks = 0x0000_ff_0000_ff_0000
		pastNine   = 0x7676767676767676
		highBits   = 0x8080808080808080
	)
	date, clock := word(s)^dateShape, word(s[11:])^clockShape
	if (date|clock|(date+pastNine)|(clock+pastNine))&highBits|date&dateMarks|clock&clockMarks != 0 || !isDigit(s[8]) || !isDigit(s[9]) {
		return 0, false
	}
	// Then each byte becomes the two-digit number that starts there.
	date, clock = date*10+date>>8, clock*10+clock>>8
	year, month := int64(date&0xff*100+date>>16&0xff), int64(date>>40&0xff)
	dayOfMonth := int64(s[8]-'0')*10 + int64(s[9]-'0')
	hours, minutes, seconds := clock&0xff, clock>>24&0xff, clock>>48&0xff
	if month < 1 || month > 12 || dayOfMonth < 1 || dayOfMonth > 28 && dayOfMonth > daysInMonth(year, month) ||
		hours > 23 || minutes > 59 || seconds > 59 {
		return 0, false
	}
	t := epochDay(year, month, dayOfMonth)*day + int64(hours*hour+minutes*minute+seconds*second)

	s = s[19:]
	if len(s) >= 4 && s[0] == '.' && isDigit(s[1]) && isDigit(s[2]) && isDigit(s[3]) {
		t += int64(s[1]-'0')*100 + int64(s[2]-'0')*10 + int64(s[3]-'0')
		for s = s[4:]; s != "" && isDigit(s[0]); {
			s = s[1:]
		}
	}
	if s == "Z" || s == "" {
		return t, true
	}
	rest := scanner{text: s}
	offset, ok := rest.offset()
	return t - offset, ok && rest.done()
}

// word returns the first eight bytes of s, the first lowest. It compiles to one load.
func word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
