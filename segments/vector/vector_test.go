package vector

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestCast(t *testing.T) {
	for _, c := range []struct {
		from Value
		to   Type
		want string
	}{
		{StringValue("9007199254740993"), Long, "9007199254740993"},
		{StringValue("-1.9"), Long, "-1"},
		{StringValue("1e3"), Double, "1000.0"},
		{StringValue(""), Long, "null"},
		{StringValue("0x10"), Double, "null"},
		{StringValue("inf"), Double, "null"},
		{DoubleValue(1e30), Long, "9223372036854775807"},
		{DoubleValue(math.NaN()), Long, "0"},
		{DoubleValue(1e7), String, "1.0E7"},
		{DoubleValue(-0.00012), String, "-1.2E-4"},
		{DoubleValue(math.Copysign(0, -1)), String, "-0.0"},
		{DoubleValue(0.1), Float, "0.1"},
		{FloatValue(0.1), Double, "0.10000000149011612"},
		{LongValue(1<<24 + 1), Float, "1.6777216E7"},
		{Value{}, String, "null"},
	} {
		scalar := c.from.Cast(c.to)
		column := Cast(new(Vector), Of(max(c.from.Type, String), c.from), c.to).Value(0)
		if scalar.String() != c.want || column != scalar {
			t.Errorf("%v as %v: got %v, and %v in a vector; want %s", c.from, c.to, scalar, column, c.want)
		}
	}
}

func spell(v *Vector) string {
	var rows []string
	for row := range v.Len() {
		if !v.MultiValue() {
			rows = append(rows, v.Value(row).String())
			continue
		}
		var values []string
		for _, id := range v.Row(row) {
			values = append(values, v.Entry(id).String())
		}
		rows = append(rows, strings.Join(values, "+"))
	}
	return strings.Join(rows, " ")
}

func TestExtendAndWireKeepNullsAndLists(t *testing.T) {
	lists := New(String)
	lists.AppendIDs([]uint32{lists.Dict.Add("a"), lists.Dict.Add("")})
	lists.AppendIDs(nil)
	for want, parts := range map[string][]*Vector{
		"1 null 2 3":  {Of(Long, LongValue(1)), Of(Long, Value{}, LongValue(2)), Of(Long, LongValue(3))},
		"x a+ null y": {Of(String, StringValue("x")), lists, Of(String, StringValue("y"))},
	} {
		all, copied := New(parts[0].Type), new(Vector)
		for _, part := range parts {
			all.Extend(part, nil)
		}
		data, _ := all.MarshalBinary()
		if err := copied.UnmarshalBinary(data); err != nil || spell(copied) != want {
			t.Errorf("got %q, want %q: %v", spell(copied), want, err)
		}
		for size := range data {
			if new(Vector).UnmarshalBinary(data[:size]) == nil {
				t.Errorf("%d of %d bytes passed for a vector", size, len(data))
			}
		}
	}
}

func TestSortedDictionaryAndInterner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	v, interner := New(String), NewInterner()
	var distinct []string
	for range 20_000 {
		// Shared prefixes past the radix sort's depth, and zero bytes that look like its padding.
		s := strings.Repeat("p", random.IntN(3)*150) + fmt.Sprint(random.IntN(900)) + strings.Repeat("\x00", random.IntN(3))
		v.AppendString(s)
		distinct = append(distinct, s)
	}
	slices.Sort(distinct)
	distinct = slices.Compact(distinct)
	sorted, interned := v.WithSortedDictionary(), &Vector{Type: String, Dict: interner.Dict}
	interned.Extend(v, interner)
	if spell(sorted) != spell(v) || spell(interned) != spell(v) || interner.Dict.Len() != len(distinct)+1 {
		t.Fatal("the rows changed")
	}
	for i, want := range distinct {
		if id, found := sorted.Dict.Search(want); !found || int(id) != i+1 {
			t.Fatalf("%q is entry %d, want %d", want, id, i+1)
		}
	}
}

func TestOrderIsStable(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	pool := []int64{math.MinInt64, -1, 0, 1 << 40, math.MaxInt64}
	a, b := make([]int64, 500), make([]int64, 500)
	for i := range a {
		a[i], b[i] = pool[random.IntN(len(pool))], random.Int64N(4)
	}
	want := Sequence(nil, 0, len(a))
	slices.SortStableFunc(want, func(x, y uint32) int { return slices.Compare([]int64{a[x], b[x]}, []int64{a[y], b[y]}) })
	if got := Order(a, b); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
