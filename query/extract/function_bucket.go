package extract

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/hengedb/henge/segments/vector"
)

// Bucket rounds a number down to Offset plus a multiple of Size. Text that is no number gives null.
type Bucket struct{ Size, Offset float64 }

// Bind implements Function.
func (f Bucket) Bind(context.Context) (Mapper, error) {
	var spelled []byte
	return func(v vector.Value) (vector.Value, error) {
		v.Text = strings.TrimSpace(v.Text)
		if v = v.Cast(vector.Double); v.IsNull() {
			return v, nil
		}
		// The conversion forbids a fused multiply-add, whose last digit would differ.
		start := float64(math.Floor((v.Double-f.Offset)/f.Size)*f.Size) + f.Offset
		if whole := vector.Truncate(start); float64(whole) == start {
			spelled = strconv.AppendInt(spelled[:0], whole, 10)
		} else {
			spelled = vector.AppendFloat(spelled[:0], start, vector.Double)
		}
		return vector.StringValue(vector.View(spelled)), nil
	}, nil
}
