package segments

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/hengedb/henge/segments/vector"
)

func mergeAll(t *testing.T, inputs ...MergeInput) *Segment {
	t.Helper()
	var file bytes.Buffer
	if _, err := Merge(t.Context(), &file, inputs, nil); err != nil {
		t.Fatal(err)
	}
	return open(t, file.Bytes())
}

func TestMergesInAnyGroupingKeepInputOrder(t *testing.T) {
	all := NewBuilder()
	var inputs []MergeInput
	for number := range uint64(4) {
		table := randomTable(number, 1500)
		if number == 2 { // lacks some columns
			table.Names, table.Columns = table.Names[:5], table.Columns[:5]
		}
		all.Append(table)
		inputs = append(inputs, MergeInput{Segment: open(t, encode(t, table)), Number: number + 1})
	}
	even := MergeInput{Segment: mergeAll(t, inputs[3], inputs[1]), Number: 5}
	odd := MergeInput{Segment: mergeAll(t, inputs[0], inputs[2]), Number: 6}
	merged, want := mergeAll(t, even, odd), inTimeOrder(all.Table())
	for i, name := range want.Names {
		if !slices.Equal(cells(readColumn(t, merged, name)), cells(want.Columns[i])) {
			t.Errorf("column %s differs", name)
		}
	}
	if got := len(merged.Info().Layout.Columns); got != len(want.Names) {
		t.Errorf("the layout has %d columns, want %d", got, len(want.Names))
	}
}

func timesOnly(times ...int64) *vector.Table {
	return &vector.Table{Rows: len(times), Names: []string{vector.TimeColumn}, Columns: []*vector.Vector{{Type: vector.Long, Longs: times}}}
}

func TestMergeDropsHiddenRows(t *testing.T) {
	segment := open(t, encode(t, timesOnly(1, 2, 3, 4, 5)))
	merged := mergeAll(t, MergeInput{Segment: segment, Number: 1, Visible: []TimeRange{{0, 2}, {4, 5}}})
	if got := readColumn(t, merged, vector.TimeColumn).Longs; !slices.Equal(got, []int64{1, 4}) {
		t.Errorf("got %v", got)
	}
	var file bytes.Buffer
	info, err := Merge(t.Context(), &file, []MergeInput{{Segment: segment, Number: 1, Visible: []TimeRange{{9, 10}}}}, nil)
	if err != nil || info.Rows != 0 || file.Len() != 0 {
		t.Errorf("with nothing visible: %+v, %d bytes, %v", info, file.Len(), err)
	}
}

func TestMergeRefusesBadInputs(t *testing.T) {
	typed := func(columnType vector.Type) []byte {
		table := timesOnly(1)
		table.Add("n", vector.Of(columnType, vector.LongValue(1)))
		return encode(t, table)
	}
	data := typed(vector.Long)
	inputs := []MergeInput{{Segment: open(t, data), Number: 1}, {Segment: open(t, typed(vector.Double)), Number: 2}}
	if _, err := Merge(t.Context(), io.Discard, inputs, nil); err == nil {
		t.Error("a column with two types merged")
	}
	readColumn(t, inputs[0].Segment, "n") // passing once must not excuse it later
	data[headerSize] ^= 1
	if _, err := Merge(t.Context(), io.Discard, inputs[:1], nil); !errors.Is(err, ErrCorrupt) {
		t.Errorf("a damaged input gave %v", err)
	}
}
