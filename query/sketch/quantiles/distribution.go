package quantiles

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"
)

// runs yields the values that are kept, as sorted runs, with what each value of a run stands for.
func (s *Sketch) runs() iter.Seq2[[]float64, int64] {
	return func(yield func([]float64, int64) bool) {
		slices.Sort(s.recent)
		if !yield(s.recent, 1) {
			return
		}
		for level := 0; s.inUse()>>level != 0; level++ {
			if s.inUse()>>level&1 != 0 && !yield(s.level(level), 2<<level) {
				return
			}
		}
	}
}

// Distribution answers questions about a sketch. Every answer about an empty one is NaN.
type Distribution struct {
	values      []float64 // ascending
	upTo        []int64   // how many values the first i stand for
	n           float64
	least, most float64
}

// Distribution sorts what the sketch holds.
func (s *Sketch) Distribution() Distribution {
	var values []float64
	weights := []int64{0}
	for run, weight := range s.runs() {
		i := len(values) - 1
		values, weights = append(values, run...), append(weights, make([]int64, len(run))...)
		for j := len(run) - 1; j >= 0; { // merged from the back, in place
			if to := i + j + 1; i >= 0 && values[i] > run[j] {
				values[to], weights[to+1], i = values[i], weights[i+1], i-1
			} else {
				values[to], weights[to+1], j = run[j], weight, j-1
			}
		}
	}
	for i := range values {
		weights[i+1] += weights[i]
	}
	return Distribution{values, weights, float64(s.n), s.least, s.most}
}

// Quantile returns the least value that a fraction of all values are at or below.
// At 0 and 1 it is exact.
func (d Distribution) Quantile(fraction float64) float64 {
	switch {
	case d.n == 0:
		return math.NaN()
	case fraction <= 0:
		return d.least
	case fraction >= 1:
		return d.most
	}
	at, _ := slices.BinarySearch(d.upTo[1:], int64(math.Ceil(fraction*d.n)))
	return d.values[min(at, len(d.values)-1)]
}

func (d Distribution) atOrBelow(x float64) float64 {
	return float64(d.upTo[sort.Search(len(d.values), func(i int) bool { return d.values[i] > x })])
}

// Rank returns the fraction of the values that are at or below x.
func (d Distribution) Rank(x float64) float64 { return d.atOrBelow(x) / d.n }

// CDF returns the rank of each ascending split point, and then 1.
func (d Distribution) CDF(splits []float64) []float64 {
	ranks := make([]float64, 0, len(splits)+1)
	for _, split := range splits {
		ranks = append(ranks, d.Rank(split))
	}
	return append(ranks, d.Rank(math.Inf(1)))
}

// Histogram counts the values up to and with each ascending split point, and then the rest.
func (d Distribution) Histogram(splits []float64) []float64 {
	if d.n == 0 {
		return d.CDF(splits)
	}
	counts, counted := make([]float64, 0, len(splits)+1), 0.0
	for _, split := range splits {
		upTo := d.atOrBelow(split)
		counts, counted = append(counts, upTo-counted), upTo
	}
	return append(counts, d.n-counted)
}

// EvenSplits divides the range of the values into bins of one width.
func (d Distribution) EvenSplits(bins int) []float64 {
	splits, width := make([]float64, bins-1), (d.most-d.least)/float64(bins)
	for i := range splits {
		splits[i] = d.least + float64(width*float64(i+1)) // the conversion rules out a fused multiply-add
	}
	return splits
}

// String is a summary for people.
func (s *Sketch) String() string {
	d := s.Distribution()
	return fmt.Sprintf("### QUANTILES SKETCH SUMMARY:\n  K: %d\n  N: %d\n  Retained Items: %d\n  Min Item: %v\n  Max Item: %v\n",
		s.k, s.n, len(d.values), d.Quantile(0), d.Quantile(1))
}
