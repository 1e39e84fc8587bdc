package sketch_test

import (
	"testing"

	"github.com/hengedb/henge/query/sketch/hll"
	"github.com/hengedb/henge/query/sketch/hyperunique"
	"github.com/hengedb/henge/query/sketch/quantiles"
	"github.com/hengedb/henge/query/sketch/theta"
)

type mergeable interface {
	Merge(string) error
	Append([]byte) []byte
	Size() int
}

// FuzzMerge checks that whatever a sketch accepts is small, can be asked about, and is written in a form that it reads.
func FuzzMerge(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.data)
	}
	f.Fuzz(mergeAnything)
}

func mergeAnything(t *testing.T, data string) {
	for _, empty := range []func() mergeable{
		func() mergeable { return new(theta.New(64)) },
		func() mergeable { return new(hll.New(hll.MaxLgK, 4)) },
		func() mergeable { return new(hyperunique.Sketch) },
		func() mergeable { return new(quantiles.New(4)) },
	} {
		s := empty()
		err := s.Merge(data)
		if s.Size() > 16*len(data)+4096 {
			t.Fatalf("%d bytes made a %T of %d", len(data), s, s.Size())
		}
		if err != nil {
			continue
		}
		must(t, empty().Merge(string(s.Append(nil))))
		switch s := s.(type) {
		case *theta.Sketch:
			s.Sample().Bounds(3)
		case *hll.Sketch:
			_, err = s.Summary()
			must(t, err)
		case *hyperunique.Sketch:
			s.Estimate()
		case *quantiles.Sketch:
			s.Distribution().Quantile(0.5)
		}
	}
}

func TestCutSketchesAreRefused(t *testing.T) {
	readers := map[string]func(string) error{
		"theta":     func(data string) error { _, err := theta.Read(data); return err },
		"hll":       func(data string) error { _, err := hll.Read(data); return err },
		"quantiles": func(data string) error { _, err := quantiles.Read(data); return err },
	}
	for _, s := range samples(t) {
		for family, read := range readers {
			if family != s.family && read(s.data) == nil {
				t.Errorf("%s was read as %s", s.name, family)
			}
			for end := 0; end < len(s.data) && family == s.family && s.form != "updatable"; end++ {
				if read(s.data[:end]) == nil {
					t.Fatalf("%s was read from %d of its %d bytes", s.name, end, len(s.data))
				}
			}
		}
	}
}
