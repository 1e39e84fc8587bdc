package chrono

import "strings"

// scanner reads the pieces that spellings of times are made of. A method that
// reports false may have consumed text, unless it says otherwise.
type scanner struct{ text string }

func isDigit(c byte) bool { return c-'0' <= 9 }

func lower(c byte) byte {
	if c-'A' < 26 {
		return c + 'a' - 'A'
	}
	return c
}

func (s *scanner) done() bool { return s.text == "" }

// accept consumes c, which is not upper case, in either case if it is next.
func (s *scanner) accept(c byte) bool {
	if s.text == "" || lower(s.text[0]) != c {
		return false
	}
	s.text = s.text[1:]
	return true
}

// acceptWord consumes word, in any case, if it is next.
func (s *scanner) acceptWord(word string) bool {
	if len(s.text) < len(word) || !strings.EqualFold(s.text[:len(word)], word) {
		return false
	}
	s.text = s.text[len(word):]
	return true
}

// acceptName consumes one of names, whole or its first three letters, if it is
// next, and returns its position from 1.
func (s *scanner) acceptName(names []string) (int64, bool) {
	for i, name := range names {
		if s.acceptWord(name[:3]) {
			s.acceptWord(name[3:])
			return int64(i + 1), true
		}
	}
	return 0, false
}

func (s *scanner) skipSpaces() {
	for s.accept(' ') {
	}
}

// digitsAhead counts the digits that come next.
func (s *scanner) digitsAhead() int {
	n := 0
	for n < len(s.text) && isDigit(s.text[n]) {
		n++
	}
	return n
}

// number reads from one to most digits.
func (s *scanner) number(most int) (value int64, ok bool) {
	n := 0
	for ; n < most && n < len(s.text) && isDigit(s.text[n]); n++ {
		value = value*10 + int64(s.text[n]-'0')
	}
	s.text = s.text[n:]
	return value, n > 0
}

// sign consumes a plus or a minus if it is next, and returns 1, -1 or, without one, 0.
func (s *scanner) sign() int64 {
	switch {
	case s.accept('+'):
		return 1
	case s.accept('-'):
		return -1
	}
	return 0
}

func (s *scanner) signedNumber(most int) (int64, bool) {
	sign := s.sign()
	value, ok := s.number(most)
	if sign < 0 {
		value = -value
	}
	return value, ok
}

// fraction reads from one to most digits as a fraction of unit, rounded down.
func (s *scanner) fraction(most int, unit int64) (int64, bool) {
	const precision = 12 // an hour times 10^12 fits an int64
	digits := min(s.digitsAhead(), most)
	rest := s.text[digits:]
	value, ok := s.number(min(digits, precision))
	value *= unit
	for range min(digits, precision) {
		value /= 10
	}
	s.text = rest
	return value, ok
}

// offset reads Z, or a sign and H, HH, HHmm, HH:mm, HHmmss or HH:mm:ss.
func (s *scanner) offset() (int64, bool) {
	if s.accept('z') {
		return 0, true
	}
	sign := s.sign()
	hours, ok := s.number(2)
	if sign == 0 || !ok || hours > 23 {
		return 0, false
	}
	offset := hours * hour
	colons := strings.HasPrefix(s.text, ":")
	for _, unit := range [...]int64{minute, second} {
		if colons && !s.accept(':') || !colons && s.digitsAhead() == 0 {
			break
		}
		digits := s.digitsAhead()
		n, _ := s.number(2)
		if digits < 2 || n > 59 {
			return 0, false
		}
		offset += n * unit
	}
	return sign * offset, true
}

// clock reads H, H:m or H:m:s, the last with an optional fraction, as the time since midnight.
func (s *scanner) clock() (int64, bool) {
	var total int64
	for _, field := range [...]struct{ unit, most int64 }{{hour, 23}, {minute, 59}, {second, 59}} {
		n, ok := s.number(2)
		if !ok || n > field.most {
			return 0, false
		}
		total += n * field.unit
		if s.accept('.') || s.accept(',') {
			part, ok := s.fraction(len(s.text), field.unit)
			return total + part, ok
		}
		if field.unit == second || !s.accept(':') {
			break
		}
	}
	return total, true
}
