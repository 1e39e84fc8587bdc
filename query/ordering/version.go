package ordering

import (
	"cmp"
	"slices"
	"strings"
)

// versionPart is a number or a qualifier. The zero part is what a shorter
// version is padded with, and is level with 0 and with "final".
type versionPart struct {
	rank int
	text string
}

const (
	unknownQualifier = 2
	numberRank       = 3
)

// qualifierRanks are Maven's, whose order Druid uses.
var qualifierRanks = map[string]int{
	"alpha": -5, "a": -5, "beta": -4, "b": -4, "milestone": -3, "m": -3, "rc": -2, "cr": -2, "snapshot": -1,
	"ga": 0, "final": 0, "release": 0, "sp": 1,
}

// versionParts drops the zeros before a qualifier or the end, so that 1.0-rc is 1-rc.
func versionParts(version string) []versionPart {
	var parts []versionPart
	trim := func() {
		for len(parts) > 0 && parts[len(parts)-1] == (versionPart{rank: numberRank}) {
			parts = parts[:len(parts)-1]
		}
	}
	for field := range strings.FieldsFuncSeq(strings.ToLower(version), func(r rune) bool { return r == '.' || r == '-' }) {
		for field != "" {
			run, rest, digits := cutRun(field)
			field = rest
			if digits {
				parts = append(parts, versionPart{numberRank, strings.TrimLeft(run, "0")})
				continue
			}
			trim()
			if rank, known := qualifierRanks[run]; !known {
				parts = append(parts, versionPart{unknownQualifier, run})
			} else if rank != 0 {
				parts = append(parts, versionPart{rank: rank})
			}
		}
	}
	trim()
	return append(parts, versionPart{})
}

func compareVersions(a, b string) int {
	return slices.CompareFunc(versionParts(a), versionParts(b), func(x, y versionPart) int {
		if x.rank == numberRank && y.rank == numberRank {
			return compareDigits(x.text, y.text)
		}
		return cmp.Or(cmp.Compare(x.rank, y.rank), strings.Compare(x.text, y.text))
	})
}
