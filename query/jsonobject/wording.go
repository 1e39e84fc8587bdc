package jsonobject

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Clip shortens a user's text for an error message.
func Clip(text string) string {
	if len(text) <= maxQuotedBytes {
		return text
	}
	end := maxQuotedBytes
	for end > maxQuotedBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "..."
}

// Quote clips and quotes a user's text for an error message.
func Quote(text string) string { return strconv.Quote(Clip(text)) }

// Suggest ends a message about an unknown name with the nearest real one, as in
// `; did you mean "rollup"?`. It is empty if there are no candidates.
func Suggest(name string, candidates []string) string {
	best, likely := nearest(name, candidates)
	switch {
	case likely:
		return "; did you mean " + Quote(best) + "?"
	case best != "":
		return "; the nearest known name is " + Quote(best)
	}
	return ""
}

// nearest returns the candidate that is spelled most like name, and whether
// the difference is small enough to be a slip.
func nearest(name string, candidates []string) (best string, likely bool) {
	name = strings.ToLower(Clip(name))
	least := 0
	for i, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(name, strings.ToLower(Clip(candidate))); i == 0 || distance < least {
			best, least = candidate, distance
		}
	}
	return best, best != "" && least <= 1+len(name)/4
}
