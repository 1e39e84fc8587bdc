package response

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hengedb/henge/query/exec"
	"github.com/hengedb/henge/segments/vector"
)

func pageOf(columns ...*vector.Vector) *exec.Page {
	rows := &vector.Table{Rows: columns[0].Len()}
	for i, column := range columns {
		rows.Add(string(rune('a'+i)), column)
	}
	return &exec.Page{Rows: rows, To: rows.Rows, Times: make([]int64, rows.Rows)}
}

func spell(t *testing.T, shape Shape, pretty bool, page *exec.Page) string {
	t.Helper()
	var out bytes.Buffer
	w := NewWriter(&out, Format{Shape: shape}, pretty)
	if err := errors.Join(w.Write(page), w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestCellsAreSpelledAsJacksonDoes(t *testing.T) {
	x, s := vector.DoubleValue, vector.StringValue
	blobs := vector.New(vector.Blob)
	blobs.AppendString("\x00\xff")
	for want, column := range map[string]*vector.Vector{
		`[[5.0],[1.0E7],[1.0E-4],["NaN"],["-Infinity"],[null]]`: vector.Of(vector.Double, x(5), x(1e7), x(1e-4), x(math.NaN()), x(math.Inf(-1)), vector.Value{}),
		`[[0.1],["Infinity"]]`:                          vector.Of(vector.Float, x(0.1), x(1e300)),
		`[[-9223372036854775808]]`:                      vector.Of(vector.Long, vector.LongValue(math.MinInt64)),
		`[[""],["\"\\\u0000<é"],["a` + "\uFFFD" + `"]]`: vector.Of(vector.String, s(""), s("\"\\\x00<é"), s("a\xff")),
		`[["AP8="]]`: blobs,
	} {
		if got := spell(t, Events{Columns: []string{"a"}, AsArray: true, FixedTime: new(int64)}, false, pageOf(column)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func manyRows(n int) *exec.Page {
	texts, longs, doubles := vector.New(vector.String), vector.New(vector.Long), vector.New(vector.Double)
	for i := range n {
		texts.AppendString(`C:\[{"a": 1}],\`[i%15:])
		longs.AppendLong(int64(i))
		doubles.AppendDouble(float64(i) / 100)
	}
	return pageOf(texts, longs, doubles)
}

func TestPrettyIsTheSameJSONAcrossFlushes(t *testing.T) {
	page, shape := manyRows(20_000), Batches{Size: 7000}
	want := jsontext.Value(spell(t, shape, false, page))
	if err := want.Indent(jsontext.WithIndent("  ")); err != nil {
		t.Fatal(err)
	}
	if got := spell(t, shape, true, page); strings.TrimSpace(got) != string(want) {
		t.Errorf("got %.300s, want %.300s", got, want)
	}
}

// hangingUp takes one write and fails the rest.
type hangingUp struct{ sizes []int }

func (h *hangingUp) Write(p []byte) (int, error) {
	if h.sizes = append(h.sizes, len(p)); len(h.sizes) > 1 {
		return 0, io.ErrClosedPipe
	}
	return len(p), nil
}

func TestAnswerStreamsAndStopsAtTheFirstFailure(t *testing.T) {
	var out hangingUp
	w := NewWriter(&out, Format{Shape: Batches{Size: math.MaxInt64}}, false)
	if err := w.Write(manyRows(10)); err != nil || len(out.sizes) > 0 {
		t.Fatalf("a few rows gave the writes %v and the error %v", out.sizes, err)
	}
	if err := w.Write(manyRows(20_000)); !errors.Is(err, io.ErrClosedPipe) || !errors.Is(w.Close(), io.ErrClosedPipe) {
		t.Errorf("got %v, want the destination's error", err)
	}
	if len(out.sizes) != 2 || out.sizes[0] > 2*flushBytes {
		t.Errorf("the writes had the sizes %v", out.sizes)
	}
}

func BenchmarkEvents(b *testing.B) {
	page := manyRows(100_000)
	b.ReportAllocs()
	for b.Loop() {
		w := NewWriter(io.Discard, Format{Shape: Events{Columns: page.Rows.Names}}, false)
		if err := errors.Join(w.Write(page), w.Close()); err != nil {
			b.Fatal(err)
		}
	}
}
