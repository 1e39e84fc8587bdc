package ingest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// With little memory, every order of input must keep each chunk's rows in input order, in few segments.
func TestWriterUnderMemoryPressure(t *testing.T) {
	const rows = 60_000
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		day      func(row int) int
		segments int
	}{
		"in order":        {func(row int) int { return row / 3000 }, 20},
		"shuffled":        {func(int) int { return random.IntN(28) }, 28},
		"few at a time":   {func(row int) int { return row % 4 }, 8},
		"sweeping":        {func(row int) int { return row / 200 % 25 }, 25},
		"one large chunk": {func(int) int { return 0 }, 6},
	} {
		var data strings.Builder
		byDay := make([][]string, 28)
		for row := range rows {
			day := c.day(row)
			want := fmt.Sprintf("2020-01-%02d n=%d", day+1, row)
			fmt.Fprintf(&data, `{"timestamp":"2020-01-%02d","n":%d`, day+1, row)
			if row%3 == 0 {
				fmt.Fprintf(&data, `,"tags":["a","b%d"]`, row%5)
				want += fmt.Sprintf(" tags='a','b%d'", row%5)
			}
			data.WriteString("}\n")
			byDay[day] = append(byDay[day], want+" rows=1")
		}
		job := inlineJob(t, `"dimensionsSpec":{"dimensions":[{"type":"long","name":"n"},"tags"]},"metricsSpec":[{"type":"count","name":"rows"}]`, asJSON, ``, data.String())
		job.budget = 512 << 10
		result, _ := mustRun(t, job)
		got := result.rows()
		slices.SortStableFunc(got, func(a, b string) int { return strings.Compare(a[:10], b[:10]) })
		if want := slices.Concat(byDay...); !slices.Equal(want, got) {
			t.Errorf("%s: %.500s", name, cmp.Diff(want, got))
		}
		if len(result.segments) > c.segments {
			t.Errorf("%s: %d segments, want at most %d", name, len(result.segments), c.segments)
		}
	}
}
