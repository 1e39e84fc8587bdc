package expr_test

import (
	"testing"

	"github.com/hengedb/henge/query/expr"
)

// FuzzDatum checks that whatever is read is written in a form that reads the same.
func FuzzDatum(f *testing.F) {
	for _, seed := range []string{"", "\x00", "\x01\x02hi", "\x01\xff\xff\x03", "\x02\x07\x00\x00\x00\x00\x00\x00\x00", "\xff", "\xff\x00\x01\x01x\x04"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		var first, second expr.Datum
		if first.Read(data) != nil {
			return
		}
		written := string(first.Append(nil))
		if err := second.Read(written); err != nil || string(second.Append(nil)) != written {
			t.Errorf("%q was written as %q, and read as %v: %v", data, written, second, err)
		}
	})
}
