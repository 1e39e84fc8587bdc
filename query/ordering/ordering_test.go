package ordering

import (
	"cmp"
	"testing"
)

func TestOrders(t *testing.T) {
	// Each list ascends; the strings in one group are level.
	for order, groups := range map[Ordering][][]string{
		Lexicographic: {{""}, {"10"}, {"9"}, {"Z"}, {"a"}, {"～"}, {"😀"}},
		Numeric: {{""}, {"NaN"}, {"hello"}, {"-2.5"}, {"1", "1.0", "01"}, {"9"}, {"1e1"},
			{"9007199254740992"}, {"9007199254740993"}, {"100000000000000000001"}, {"100000000000000000002"}},
		Alphanumeric: {{""}, {"1.3"}, {"1.15"}, {"7"}, {"007"}, {"-1"}, {"file2", "FILE2"}, {"file12"}, {"file12a"}},
		Strlen:       {{""}, {"z"}, {"é"}, {"aa"}, {"😀"}, {"aaa"}},
		Version: {{"1-alpha"}, {"1.0-beta2"}, {"1.0-beta10"}, {"1.0-RC1"}, {"1.0.0-SNAPSHOT"}, {"1", "1.0.0", "1-final"},
			{"1-sp"}, {"1-zebra"}, {"1.0.1"}, {"9.0"}, {"10.0"}},
	} {
		for i, left := range groups {
			for j, right := range groups {
				for _, a := range left {
					for _, b := range right {
						if got := order.Compare(a, b); cmp.Compare(got, 0) != cmp.Compare(i, j) {
							t.Errorf("%s: %q against %q gives %d", order, a, b, got)
						}
					}
				}
			}
		}
	}
}
