package theta

import (
	"fmt"
	"slices"
)

// Sample is a finished sketch, which never changes.
type Sample struct {
	hashes []uint64 // ascending, and below theta
	theta  uint64
}

// Read returns all of a serialised sketch.
func Read(data string) (Sample, error) {
	source, err := open(data)
	if err != nil {
		return Sample{}, err
	}
	var hashes []uint64
	err = source.each(func(hash uint64) bool {
		hashes = append(hashes, hash)
		return true
	})
	slices.Sort(hashes)
	return Sample{slices.Compact(hashes), whole}.below(source.theta), err
}

func (s Sample) below(theta uint64) Sample {
	end, _ := slices.BinarySearch(s.hashes, theta)
	return Sample{s.hashes[:end], min(s.theta, theta)}
}

// empty means known to be empty, as opposed to having no hash below theta.
func (s Sample) empty() bool { return len(s.hashes) == 0 && s.theta == whole }

func (s Sample) fraction() float64 { return float64(s.theta) / whole }

// Estimate is the number of distinct values.
func (s Sample) Estimate() float64 { return float64(len(s.hashes)) / s.fraction() }

// Intersect returns the values that are in both.
func (s Sample) Intersect(other Sample) Sample {
	if other.empty() {
		return other
	}
	return s.filter(other, true)
}

// Without returns the values that are not in other.
func (s Sample) Without(other Sample) Sample { return s.filter(other, false) }

func (s Sample) filter(other Sample, wantShared bool) Sample {
	if s.empty() {
		return s
	}
	s = s.below(other.theta)
	kept, rest := Sample{theta: s.theta}, other.hashes
	for _, hash := range s.hashes {
		for len(rest) > 0 && rest[0] < hash {
			rest = rest[1:]
		}
		if shared := len(rest) > 0 && rest[0] == hash; shared == wantShared {
			kept.hashes = append(kept.hashes, hash)
		}
	}
	return kept
}

// String is a summary for people.
func (s Sample) String() string {
	lower, upper := s.Bounds(2)
	return fmt.Sprintf("### THETA SKETCH SUMMARY:\n  Estimate: %v\n  Upper Bound, 95%% conf: %v\n  Lower Bound, 95%% conf: %v\n"+
		"  Theta: %v\n  Retained Entries: %d\n", s.Estimate(), upper, lower, s.fraction(), len(s.hashes))
}
