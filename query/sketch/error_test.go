package sketch_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hengedb/henge/query/sketch/hll"
	"github.com/hengedb/henge/query/sketch/hyperunique"
	"github.com/hengedb/henge/query/sketch/quantiles"
	"github.com/hengedb/henge/query/sketch/theta"
)

const trials = 100

// Each sketch is the union of two that overlap, by way of their serialised forms.
func TestErrorOfDistinctCounts(t *testing.T) {
	halves := func(from, n int, merge func(from, count int) error) {
		must(t, merge(from, 2*n/3))
		must(t, merge(from+n/3, n-n/3))
	}
	for _, kind := range []struct {
		name     string
		stated   float64
		estimate func(from, n int) float64
	}{
		{"hyperUnique", 1.04 / math.Sqrt(2048), func(from, n int) float64 {
			var s hyperunique.Sketch
			halves(from, n, func(from, count int) error { return s.Merge(string(newHyperUnique("long", from, count).Append(nil))) })
			return s.Estimate()
		}},
		{"HLL", 1.04 / math.Sqrt(4096), func(from, n int) float64 {
			s := hll.New(12, 4)
			halves(from, n, func(from, count int) error { return s.Merge(string(newHLL(12, 4, "long", from, count).Append(nil))) })
			estimate, err := s.Estimate()
			must(t, err)
			return estimate
		}},
		{"theta", 1 / math.Sqrt(16384), func(from, n int) float64 {
			s := theta.New(16384)
			halves(from, n, func(from, count int) error { return s.Merge(string(newTheta(16384, "long", from, count).Append(nil))) })
			return s.Estimate()
		}},
	} {
		for _, n := range []int{100, 10_000, 100_000} {
			bias, squares := 0.0, 0.0
			for trial := range trials {
				relative := kind.estimate(trial<<32, n)/float64(n) - 1
				bias, squares = bias+relative/trials, squares+relative*relative/trials
			}
			t.Logf("%s of %d: standard error %.2f%% (stated %.2f%%), bias %+.2f%%", kind.name, n, 100*math.Sqrt(squares), 100*kind.stated, 100*bias)
			if math.Sqrt(squares) > 1.2*kind.stated || math.Abs(bias) > 0.4*kind.stated {
				t.Errorf("%s of %d is past its stated error", kind.name, n)
			}
		}
	}
}

func TestThetaBoundsHoldTheTruth(t *testing.T) {
	for _, shared := range []int{0, 200, 10_000} {
		missed := 0
		for trial := range trials {
			a, b := newTheta(512, "long", trial<<32, 20_000), newTheta(1024, "long", trial<<32+20_000-shared, 20_000)
			if lower, upper := a.Sample().Intersect(b.Sample()).Bounds(2); float64(shared) < lower || float64(shared) > upper {
				missed++
			}
		}
		if missed > 10 {
			t.Errorf("bounds of 95%% missed an intersection of %d in %d of %d trials", shared, missed, trials)
		}
	}
}

func TestErrorOfRanks(t *testing.T) {
	const n, stated = 20_000, 0.01725
	random := rand.New(rand.NewPCG(1, 2))
	for _, ks := range [][]int{{128}, {128, 128, 128, 128, 128, 128, 128}, {1024, 256, 128, 32768, 512}} {
		var worst []float64
		for trial := range trials {
			values := shuffled(n)
			if random.Shuffle(n, func(i, j int) { values[i], values[j] = values[j], values[i] }); trial%4 == 0 {
				slices.Sort(values[trial:])
			}
			union := quantiles.New(ks[0])
			for i, k := range ks {
				must(t, union.Merge(string(newQuantiles(k, values[i*n/len(ks):(i+1)*n/len(ks)]).Append(nil))))
			}
			d, most := union.Distribution(), 0.0
			if union.Count() != n || d.Quantile(0) != 0 || d.Quantile(1) != n-1 {
				t.Fatalf("the count or the range is wrong:\n%v", &union)
			}
			for fraction := 0.005; fraction < 1; fraction += 0.005 {
				most = max(most, math.Abs(d.Quantile(fraction)/n-fraction), math.Abs(d.Rank(fraction*n)-fraction))
			}
			worst = append(worst, most)
		}
		slices.Sort(worst)
		t.Logf("quantiles from k of %v: worst rank error %.2f%% in 99 of 100 (stated %.2f%%)", ks, 100*worst[98], 100*stated)
		if worst[98] > stated {
			t.Errorf("quantiles from k of %v are past their stated error", ks)
		}
	}
}

func TestUnionsOfDifferingSizes(t *testing.T) {
	for _, sizes := range [][]int{{12, 8, 10}, {8, 12, 10}, {10, 12, 8}} {
		t.Run(fmt.Sprint(sizes), func(t *testing.T) {
			registers, hashes := hll.New(14, 6), theta.New(256)
			for i, size := range sizes {
				must(t, registers.Merge(string(newHLL(size, 4, "long", 5000*i, 6000).Append(nil))))
				must(t, hashes.Merge(string(newTheta(1<<size, "long", 5000*i, 6000).Append(nil))))
			}
			same(t, registers.Append(nil), newHLL(8, 6, "long", 0, 16000).Append(nil))
			same(t, hashes.Append(nil), newTheta(256, "long", 0, 16000).Append(nil))
		})
	}
}
