package sketch_test

import (
	"bufio"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/hengedb/henge/query/sketch"
	"github.com/hengedb/henge/query/sketch/hll"
	"github.com/hengedb/henge/query/sketch/hyperunique"
	"github.com/hengedb/henge/query/sketch/quantiles"
	"github.com/hengedb/henge/query/sketch/theta"
)

// sample is a line of testdata/peer.txt.gz: a sketch that datasketches-java 4.2.0 or
// Druid's collector made, and their answers about it. Its fields are the family,
// form, size, input, first value, count, base64 and answers.
type sample struct {
	name, family, form, input, data string
	size, from, count               int
	answers                         []float64
}

func samples(t testing.TB) (all []sample) {
	file, err := os.Open("testdata/peer.txt.gz")
	must(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	must(t, err)
	for lines := bufio.NewScanner(text); lines.Scan(); {
		fields := strings.Fields(lines.Text())
		s := sample{name: strings.Join(fields[:6], " ")}
		_, err := fmt.Sscan(s.name, &s.family, &s.form, &s.size, &s.input, &s.from, &s.count)
		must(t, err)
		data, err := base64.StdEncoding.DecodeString(fields[6])
		must(t, err)
		s.data = string(data)
		for _, field := range fields[7:] {
			answer, err := strconv.ParseFloat(field, 64)
			must(t, err)
			s.answers = append(s.answers, answer)
		}
		all = append(all, s)
	}
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fill adds count values to a sketch, as the samples were made.
func fill[S any, T uint32 | uint64](s S, seed uint64, input string, from, count int,
	tokensOf func([]T, []sketch.Hash), addEach func([]S, []uint32, []T) int,
) S {
	const batch = 1024
	one, groups, hashes, tokens := []S{s}, make([]uint32, batch), make([]sketch.Hash, batch), make([]T, batch)
	for end := from + count; from < end; from += batch {
		n := min(batch, end-from)
		for i := range n {
			switch text := func() string { return fmt.Sprint("üser 😀 ", from+i) }; input {
			case "long":
				hashes[i] = sketch.HashWord(seed, uint64(from+i))
			case "double":
				hashes[i] = sketch.HashWord(seed, sketch.DoubleBits(float64(from+i)/4))
			case "utf8":
				hashes[i] = sketch.HashText(seed, text())
			default:
				hashes[i] = sketch.HashText(seed, string(sketch.AppendUTF16(nil, text())))
			}
		}
		tokensOf(tokens, hashes[:n])
		addEach(one, groups, tokens[:n])
	}
	return one[0]
}

func newTheta(size int, input string, from, count int) *theta.Sketch {
	return new(fill(theta.New(size), sketch.Seed, input, from, count, theta.Tokens, theta.AddEach))
}

func newHLL(lgK int, width hll.Width, input string, from, count int) *hll.Sketch {
	return new(fill(hll.New(lgK, width), sketch.Seed, input, from, count, hll.Tokens, hll.AddEach))
}

func newHyperUnique(input string, from, count int) *hyperunique.Sketch {
	return new(fill(hyperunique.Sketch{}, hyperunique.Seed, input, from, count, hyperunique.Tokens, hyperunique.AddEach))
}

func newQuantiles(k int, values []float64) *quantiles.Sketch {
	one := []quantiles.Sketch{quantiles.New(k)}
	quantiles.AddEach(one, make([]uint32, len(values)), values, nil)
	return &one[0]
}

// shuffled is the numbers below n, unless 7919 divides it.
func shuffled(n int) (values []float64) {
	for i := range n {
		values = append(values, float64(i*7919%n))
	}
	return values
}

func TestPeer(t *testing.T) {
	checks := map[string]func(*testing.T, sample){
		"theta": checkTheta, "hll": checkHLL, "hyperUnique": checkHyperUnique, "quantiles": checkQuantiles,
	}
	for _, s := range samples(t) {
		t.Run(s.name, func(t *testing.T) { checks[s.family](t, s) })
	}
}

func near(t *testing.T, got, want []float64, slack float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= slack*want[i]) {
			t.Errorf("got %v, but Java gives %v", got, want)
			return
		}
	}
}

func same(t *testing.T, got, want []byte) {
	t.Helper()
	if string(got) != string(want) {
		t.Errorf("got  %x\nwant %x", got, want)
	}
}

func checkTheta(t *testing.T, s sample) {
	own, read := newTheta(s.size, s.input, s.from, s.count).Sample(), theta.New(s.size)
	switch s.form {
	case "intersect":
		own = own.Intersect(newTheta(s.size, s.input, 2000, 9000).Sample())
	case "without":
		own = own.Without(newTheta(s.size, s.input, 2000, 9000).Sample())
	case "same":
		same(t, own.Append(nil), []byte(s.data))
	}
	must(t, read.Merge(s.data))
	same(t, read.Append(nil), own.Append(nil))
	lower, upper := own.Bounds(2)
	answers := []float64{own.Estimate(), lower, upper}
	near(t, answers, s.answers[:1], 1e-12)
	near(t, answers, s.answers, 0.02) // for few hashes, Java approximates what Henge computes
}

func checkHLL(t *testing.T, s sample) {
	own := newHLL(s.size, hll.Width(4+2*(s.data[7]>>2)), s.input, s.from, s.count)
	read, err := hll.Read(s.data)
	must(t, err)
	same(t, read.Append(nil), own.Append(nil))
	estimate, err := own.Estimate()
	must(t, err)
	lower, upper, err := own.Bounds(2)
	must(t, err)
	answers := []float64{estimate, lower, upper}
	near(t, answers, s.answers, 1e-9)
}

func checkHyperUnique(t *testing.T, s sample) {
	own, read := newHyperUnique(s.input, s.from, s.count), new(hyperunique.Sketch)
	must(t, read.Merge(s.data))
	slack := 1e-3 // Druid drops some of the ranks that overflow
	if s.count <= 3000 {
		slack = 1e-15
		same(t, own.Append(nil), []byte(s.data))
	}
	near(t, []float64{own.Estimate()}, s.answers, slack)
	near(t, []float64{read.Estimate()}, s.answers, slack)
}

func checkQuantiles(t *testing.T, s sample) {
	answers := func(q *quantiles.Sketch) []float64 {
		d := q.Distribution()
		return []float64{float64(q.Count()), d.Quantile(.1), d.Quantile(.5), d.Quantile(.99), d.Rank(7), d.Histogram([]float64{3, 50})[1]}
	}
	read, err := quantiles.Read(s.data)
	must(t, err)
	near(t, answers(&read), s.answers, 1e-12)
	if s.form == "same" {
		same(t, read.Append(nil), []byte(s.data))
	}
	own := newQuantiles(s.size, shuffled(s.count))
	if s.count < 2*s.size {
		same(t, own.Append(nil), read.Append(nil))
	}
}
