package broker

import (
	"slices"
	"testing"

	"github.com/hengedb/henge/query/exec"
)

var asked = []exec.Segment{{Number: 9}, {Number: 4}, {Number: 7}}

func TestAnAnswerCoversOnlyWhatItsTrailerLists(t *testing.T) {
	body := appendTrailer([]byte("partial"), []uint64{9, 7})
	if partial, covered, err := cutTrailer(body, asked); err != nil || string(partial) != "partial" || !slices.Equal(covered, []uint64{9, 7}) {
		t.Errorf("got %q, %v, %v", partial, covered, err)
	}
	for size := range len(body) {
		if _, covered, _ := cutTrailer(body[:size], asked); len(covered) > 0 {
			t.Errorf("the first %d bytes cover %v", size, covered)
		}
	}
	for _, listed := range [][]uint64{{5}, {9, 9}} {
		if _, _, err := cutTrailer(appendTrailer(nil, listed), asked); err == nil {
			t.Errorf("%v was accepted", listed)
		}
	}
}

func FuzzCutTrailer(f *testing.F) {
	f.Add(appendTrailer([]byte("partial"), []uint64{4}))
	f.Fuzz(func(t *testing.T, body []byte) {
		if partial, covered, err := cutTrailer(body, asked); err == nil && !slices.Equal(appendTrailer(slices.Clone(partial), covered), body) {
			t.Errorf("%q does not come back", body)
		}
	})
}
