package pattern

import (
	"slices"
	"unicode/utf8"
)

// wildFinder finds text that has one-character wildcards in it, by the shift-and
// method: bit i of the state says that the first i+1 characters match up to here.
type wildFinder struct {
	length int
	runes  []rune               // those in the pattern, sorted
	masks  []positions          // where any other character fits, then where each of runes does
	ascii  [utf8.RuneSelf]uint8 // indexes masks
}

type positions [maxFloatingRunes / 64]uint64

func (p *positions) add(i int) { p[i/64] |= 1 << (i % 64) }

func newWildFinder(literals []string) *wildFinder {
	const wild = -1
	var text []rune
	for _, literal := range literals {
		text = append(append(text, []rune(literal)...), wild)
	}
	text = text[:len(text)-1]
	// The wildcard sorts first, so its mask serves for characters that the pattern lacks.
	f := &wildFinder{length: len(text), runes: slices.Compact(slices.Sorted(slices.Values(text)))}
	f.masks = make([]positions, len(f.runes))
	for index, c := range f.runes {
		if c >= 0 && c < utf8.RuneSelf {
			f.ascii[c] = uint8(index)
		}
		for i, want := range text {
			if want == c || want == wild {
				f.masks[index].add(i)
			}
		}
	}
	return f
}

// after returns what follows the first occurrence in s.
func (f *wildFinder) after(s string) (string, bool) {
	var state positions
	last := f.length - 1
	for s != "" {
		c, size := utf8.DecodeRuneInString(s)
		s = s[size:]
		mask := &f.masks[0]
		if c < utf8.RuneSelf {
			mask = &f.masks[f.ascii[c]]
		} else if index, found := slices.BinarySearch(f.runes, c); found {
			mask = &f.masks[index]
		}
		carry := uint64(1)
		for i := 0; i <= last/64; i++ {
			state[i], carry = (state[i]<<1|carry)&mask[i], state[i]>>63
		}
		if state[last/64]>>(last%64)&1 != 0 {
			return s, true
		}
	}
	return "", false
}
