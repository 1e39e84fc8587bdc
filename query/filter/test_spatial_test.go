package filter

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/kernels"
	"github.com/hengedb/henge/segments/vector"
)

func places(points ...string) *vector.Table {
	column := vector.New(vector.String)
	for _, point := range points {
		column.AppendString(point)
	}
	times := &vector.Vector{Type: vector.Long, Longs: make([]int64, len(points))}
	return &vector.Table{Rows: len(points), Names: []string{vector.TimeColumn, "at"}, Columns: []*vector.Vector{times, column}}
}

func TestRegions(t *testing.T) {
	const paris, suva = "48.8566,2.3522", "-18.1,178.4" // 344 km from London; 297 km from 18°S 178.8°W
	london := []float32{51.5074, -0.1278}
	for _, c := range []struct {
		region  Test
		in, out []string
	}{
		{Rectangle{[]float32{0, 0}, []float32{2, 1}}, []string{"0,0", "2, 1", "1,0.5,99"}, []string{"2.1,1", "1", "1,x", ""}},
		{Rectangle{[]float32{0, 0, 0}, []float32{1, 1, 1}}, []string{"1,1,1"}, []string{"1,1,2", "1,1"}},
		{Circle{Centre: []float32{1, 1}, Radius: 5}, []string{"4,5", "-4,1"}, []string{"4.1,5", "NaN,1"}},
		{Circle{london, 345_000, true}, []string{paris}, []string{suva}},
		{Circle{london, 343_000, true}, nil, []string{paris}},
		{Circle{[]float32{-18, -178.8}, 300_000, true}, []string{suva, "-18,181.2"}, []string{"-18,178"}},
		{Circle{[]float32{89, 0}, 250_000, true}, []string{"89,180"}, []string{"88,180"}},
		// A notched square. Rays from the last points pass through corners.
		{Polygon{[]float32{0, 4, 4, 2, 0}, []float32{0, 0, 4, 2, 4}}, []string{"0,0", "2,0", "3,3", "2,2", "1,2", "3,2"}, []string{"2,3", "2,4", "5,2"}},
	} {
		rows, err := Select(t.Context(), Column{Name: "at", Test: c.region}, places(slices.Concat(c.in, c.out)...))
		if err != nil || !slices.Equal(rows, vector.Sequence([]uint32{}, 0, len(c.in))) {
			t.Errorf("%+v takes rows %v of %v and %v: %v", c.region, rows, c.in, c.out, err)
		}
	}
}

func TestSpatialIndexFindsWhatTestingEveryRowDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	latitude, longitude := func() float32 { return random.Float32()*180 - 90 }, func() float32 { return random.Float32()*360 - 180 }
	points := []string{"nowhere"}
	for range 5000 {
		points = append(points, fmt.Sprint(latitude(), ",", longitude()))
	}
	table := places(points...)
	var file bytes.Buffer
	if _, err := segments.Write(&file, table, segments.WriteOptions{Spatial: []string{"at"}}); err != nil {
		t.Fatal(err)
	}
	segment, err := segments.Open(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	for range 30 {
		x, y := latitude(), longitude()
		for _, region := range []Test{
			Rectangle{[]float32{x, y}, []float32{x + 20, y + 20}}, Circle{[]float32{x, y}, 15, false},
			Circle{[]float32{x, y}, 1.5e6, true}, Polygon{[]float32{x, x + 30, x - 5}, []float32{y, y + 4, y + 30}},
		} {
			f, c := Column{Name: "at", Test: region}, cursor.New(t.Context(), nil)
			want, _ := Select(t.Context(), f, table)
			matcher, _ := NewMatcher(f, c)
			c.Attach(&cursor.Source{Segment: segment})
			// The budget is too small to test each entry, so only the R-tree can settle the condition.
			search := &indexSearch{segmentRows: table.Rows, spare: new([]uint64)}
			mask := make([]uint64, kernels.MaskWords(table.Rows))
			matcher.conditions[0].lookup(search, false).mark(mask)
			if got := kernels.AppendPositions([]uint32{}, mask, 0); !slices.Equal(got, want) {
				t.Fatalf("%+v: got %v, want %v", region, got, want)
			}
		}
	}
}
