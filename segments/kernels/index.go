package kernels

import "bytes"

// Index is bytes.Index for a needle that is not empty. It looks for the
// needle's first and last bytes together, so it stays fast in text where
// either alone is common.
func Index(text []byte, needle string) int {
	gap := len(needle) - 1
	for at := 0; at+gap < len(text); at++ {
		skipped, candidate := skipToPairVector(text[at:], gap, needle[0], needle[gap])
		if at += skipped; !candidate {
			if found := bytes.Index(text[at:], []byte(needle)); found >= 0 {
				return at + found
			}
			break
		}
		if string(text[at:at+len(needle)]) == needle {
			return at
		}
	}
	return -1
}
