package post

import (
	"math"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

func standardDeviation(r *row) error {
	var moments aggregate.Moments
	err := moments.Merge(r.sketches[0])
	r.value = moments.Variance(r.parameters[0] != 0)
	r.value.Double = math.Sqrt(r.value.Double)
	return err
}

// zScore compares two proportions, with their standard errors unpooled.
func zScore(r *row) error {
	var rates [2]float64
	variance := 0.0
	for i := range rates {
		successes, size := r.numbers[2*i], r.numbers[2*i+1]
		if successes < 0 || successes > size {
			return problem.New(problem.Invalid, "a sample of %v cannot have %v successes", size, successes)
		}
		rates[i] = successes / size
		variance += rates[i] * (1 - rates[i]) / size
	}
	r.value = vector.DoubleValue((rates[0] - rates[1]) / math.Sqrt(variance))
	return nil
}

// pValue is two-tailed.
func pValue(r *row) error {
	r.value = vector.DoubleValue(math.Erfc(math.Abs(r.numbers[0]) / math.Sqrt2))
	return nil
}
