package convert

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/hengedb/henge/ingest/format"
	"github.com/hengedb/henge/segments/vector"
)

func convertOne(batch *format.Batch, kind format.Kind, text string, target Target) (value vector.Value, err error) {
	var v vector.Vector
	Column(&v, batch, []format.Cell{batch.NewCell(kind, text)}, target, func(_ int, cause error) { err = cause })
	return v.Value(0), err
}

func TestNumbers(t *testing.T) {
	long, double, metric := Target{Type: vector.Long}, Target{Type: vector.Double}, Target{Type: vector.Long, Metric: true}
	for _, c := range []struct {
		kind   format.Kind
		text   string
		target Target
		want   string
	}{
		{format.Text, " +12 ", long, "12"},
		{format.Text, " ", long, "null"},
		{format.Text, "-9223372036854775808", long, "-9223372036854775808"},
		{format.Text, "9007199254740993.0", long, "9007199254740993"},
		{format.Text, "1e3", long, "1000"},
		{format.Decimal, "-1.9", long, "-1"},
		{format.Text, "1.9", metric, "1"},
		{format.Text, "-1,234,567", metric, "-1234567"},
		{format.Text, "NaN", double, "NaN"},
		{format.Text, "1.9", long, "it has a fraction"},
		{format.Integer, "9223372036854775808", long, "it does not fit"},
		{format.Text, "NaN", metric, "it does not fit"},
		{format.Text, "1,5", metric, "write numbers with a decimal point"},
		{format.Text, "0,123", metric, "write numbers with a decimal point"},
		{format.Text, "1,234", double, "write numbers with a decimal point"},
		{format.Text, "-", long, `cannot read "-" as a long`},
		{format.Text, "0x10", double, `cannot read "0x10" as a double`},
		{format.Decimal, "1e39", Target{Type: vector.Float}, "too large"},
	} {
		value, err := convertOne(new(format.Batch), c.kind, c.text, c.target)
		if err == nil && value.String() != c.want || err != nil && (!value.IsNull() || !strings.Contains(err.Error(), " "+c.want) && err.Error() != c.want) {
			t.Errorf("%q: got %v, %v; want %s", c.text, value, err, c.want)
		}
	}
	for _, text := range []string{"1,234", "1.234"} {
		if value, err := convertOne(&format.Batch{DecimalCommas: true}, format.Text, text, metric); err == nil {
			t.Errorf("%s in a file with semicolons gave %v", text, value)
		}
	}
}

func FuzzShortNumbers(f *testing.F) {
	for _, seed := range []string{"0.3", "-0", "9007199254740993", "123456789.12345678", ".5", "1.", "1..2", "-", "999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, ok := shortInteger([]byte(text)); ok {
			if want, err := strconv.ParseInt(text, 10, 64); err != nil || got != want {
				t.Errorf("got %d, want %d, %v", got, want, err)
			}
		}
		if got, ok := shortDecimal([]byte(text)); ok {
			if want, err := strconv.ParseFloat(text, 64); err != nil || math.Float64bits(got) != math.Float64bits(want) {
				t.Errorf("got %v, want %v, %v", got, want, err)
			}
		}
		// A discovered type holds its value.
		var batch format.Batch
		target := Target{Type: ShapeOf(&batch, []format.Cell{batch.NewCell(format.Text, text)}, true).Type()}
		if _, err := convertOne(&batch, format.Text, text, target); err != nil {
			t.Error(err)
		}
	})
}
