package post

import (
	"math"

	"github.com/hengedb/henge/query/sketch/hll"
	"github.com/hengedb/henge/segments/vector"
)

// readHLL reads the operand, and gives its estimate.
func (r *row) readHLL() (hll.Sketch, error) {
	s, err := hll.Read(r.sketches[0])
	if err == nil {
		err = r.giveEstimate(&s)
	}
	return s, err
}

func (r *row) giveEstimate(s *hll.Sketch) error {
	estimate, err := s.Estimate()
	r.value = vector.DoubleValue(estimate)
	return err
}

func hllEstimate(r *row) error {
	_, err := r.readHLL()
	if r.parameters[0] != 0 {
		r.value.Double = math.Round(r.value.Double)
	}
	return err
}

func hllBounds(r *row) error {
	s, err := r.readHLL()
	if err != nil {
		return err
	}
	lower, upper, err := s.Bounds(int(r.parameters[0]))
	r.list = append(r.list, r.value.Double, lower, upper)
	return err
}

func hllUnion(r *row) error {
	union := hll.New(int(r.parameters[0]), hll.Width(r.parameters[1]))
	for _, operand := range r.sketches {
		if err := union.Merge(operand); err != nil {
			return err
		}
	}
	r.bytes = union.Append(r.bytes)
	return r.giveEstimate(&union)
}

func hllSummary(r *row) error {
	s, err := hll.Read(r.sketches[0])
	if err != nil {
		return err
	}
	summary, err := s.Summary()
	r.value = vector.StringValue(summary)
	return err
}
