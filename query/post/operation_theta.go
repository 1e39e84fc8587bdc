package post

import (
	"strconv"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/sketch/theta"
	"github.com/hengedb/henge/segments/vector"
)

func thetaEstimate(r *row) error {
	sample, err := theta.Read(r.sketches[0])
	r.value = vector.DoubleValue(sample.Estimate())
	return err
}

func thetaBounds(r *row) error {
	sample, err := theta.Read(r.sketches[0])
	if err != nil {
		return err
	}
	deviations := int(r.parameters[0])
	lower, upper := sample.Bounds(deviations)
	r.value = vector.DoubleValue(sample.Estimate())
	r.bytes = aggregate.AppendJSON(append(r.bytes, `{"estimate":`...), r.value)
	r.bytes = aggregate.AppendJSON(append(r.bytes, `,"highBound":`...), vector.DoubleValue(upper))
	r.bytes = aggregate.AppendJSON(append(r.bytes, `,"lowBound":`...), vector.DoubleValue(lower))
	r.bytes = append(r.bytes, `,"numStdDev":`+strconv.Itoa(deviations)+"}"...)
	return nil
}

func thetaUnion(r *row) error {
	union := theta.New(int(r.parameters[0]))
	for _, operand := range r.sketches {
		if err := union.Merge(operand); err != nil {
			return err
		}
	}
	r.giveTheta(union.Sample())
	return nil
}

func thetaIntersect(r *row) error { return r.reduceTheta(theta.Sample.Intersect) }

func thetaWithout(r *row) error { return r.reduceTheta(theta.Sample.Without) }

func (r *row) reduceTheta(apply func(a, b theta.Sample) theta.Sample) error {
	var result theta.Sample
	for i, operand := range r.sketches {
		sample, err := theta.Read(operand)
		if err != nil {
			return err
		}
		if i > 0 {
			sample = apply(result, sample)
		}
		result = sample
	}
	r.giveTheta(result)
	return nil
}

func (r *row) giveTheta(sample theta.Sample) {
	r.value, r.bytes = vector.DoubleValue(sample.Estimate()), sample.Append(r.bytes)
}

func thetaSummary(r *row) error {
	sample, err := theta.Read(r.sketches[0])
	if err == nil {
		r.value = vector.StringValue(sample.String())
	}
	return err
}
