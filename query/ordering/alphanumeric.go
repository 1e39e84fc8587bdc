package ordering

import (
	"cmp"
	"strings"
)

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// cutRun splits off the leading run of digits, or of other characters.
func cutRun(s string) (run, rest string, digits bool) {
	digits = isDigit(rune(s[0]))
	end := strings.IndexFunc(s, func(r rune) bool { return isDigit(r) != digits })
	if end < 0 {
		end = len(s)
	}
	return s[:end], s[end:], digits
}

// compareDigits compares whole numbers of any length.
func compareDigits(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// compareAlphanumeric compares runs of digits by value, before other runs, whose case is ignored.
func compareAlphanumeric(a, b string) int {
	for a != "" && b != "" {
		x, restA, xDigits := cutRun(a)
		y, restB, yDigits := cutRun(b)
		var order int
		switch {
		case xDigits && yDigits:
			order = cmp.Or(compareDigits(x, y), cmp.Compare(len(x), len(y)))
		case xDigits:
			order = -1
		case yDigits:
			order = 1
		default:
			order = strings.Compare(strings.ToLower(x), strings.ToLower(y))
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(len(a), len(b))
}
