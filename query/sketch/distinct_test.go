package sketch

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestDistinctErrorIsAsStatedAndMergesLoseNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{0, 1, maxCoupons, maxCoupons + 1, 5_000, 30_000, 200_000} {
		const trials, stated = 30, 0.0115
		squares := 0.0
		for range trials {
			coupons, parts := make([]uint32, n), make([]uint32, n)
			for i := range coupons {
				coupons[i], parts[i] = Coupon(random.Uint64()), 1+random.Uint32N(20)/19
			}
			sketches := make([]Distinct, 3) // all, most and the rest
			AddEach(sketches, make([]uint32, n), coupons)
			AddEach(sketches, make([]uint32, n), coupons)
			AddEach(sketches, parts, coupons)
			if err := sketches[2].Merge(string(sketches[1].Append(nil))); err != nil {
				t.Fatal(err)
			}
			estimate := sketches[0].Estimate()
			if merged := sketches[2].Estimate(); merged != estimate || n <= maxCoupons && estimate != float64(n) {
				t.Fatalf("%d values: %v, and %v when merged", n, estimate, merged)
			}
			squares += math.Pow(estimate/float64(max(n, 1))-min(float64(n), 1), 2)
		}
		if measured := math.Sqrt(squares / trials); measured > 1.3*stated {
			t.Errorf("%d values: the standard error is %.4f", n, measured)
		}
	}
}
