package ingest

import (
	"context"
	"errors"

	"github.com/hengedb/henge/ingest/source"
	"github.com/hengedb/henge/ingest/spec"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/vector"
)

// Job is a batch task whose inputs are fixed.
type Job struct {
	task   *spec.Task
	inputs []source.Input
	budget int
}

// Report is what a job read, up to its failure if it failed.
type Report struct {
	Counts Counts
	Errors []string // about the first bad rows, each with its file and line
}

// Prepare lists a task's inputs. Files must lie within ingestRoot, and in no private path.
func Prepare(t *spec.Task, ingestRoot string, private ...string) (*Job, error) {
	inputs, err := t.Source.Inputs(ingestRoot, private...)
	if err != nil {
		return nil, err
	}
	return &Job{task: t, inputs: inputs, budget: bufferBytes}, nil
}

// Run reads the inputs and gives their segments to sink, which must discard them
// if it fails. It may keep a file in scratchDir while it runs.
func (j *Job) Run(ctx context.Context, scratchDir string, sink Sink) (report Report, err error) {
	p, err := j.plan(ctx)
	if err != nil {
		return report, err
	}
	w := newWriter(ctx, p, sink, min(j.task.MaxRowsPerSegment, segments.MaxRows), MaxTaskChunks)
	spill := &spillFile{dir: scratchDir}
	defer func() { err = errors.Join(err, spill.remove()) }()
	w.budget, w.spill = j.budget, spill

	var fields survey
	err = p.read(ctx, j.inputs, j.task.Format, func(rows *parcel) error {
		defer rows.release()
		report.Counts.add(rows.counts)
		for _, fault := range rows.faults[:min(len(rows.faults), p.sampleErrors-len(report.Errors))] {
			report.Errors = append(report.Errors, fault.Error())
		}
		if limit := j.task.MaxParseExceptions; report.Counts.parseExceptions() > limit {
			return problem.New(problem.Invalid, "more rows are bad than the %d that maxParseExceptions allows; the first: %s", limit, report.Errors[0])
		}
		if err := fields.add(rows); err != nil {
			return err
		}
		return w.add(rows)
	})
	switch counts := report.Counts; {
	case err != nil:
		return report, err
	case counts.Received == 0:
		return report, problem.New(problem.Invalid, "the input has no rows")
	case counts.Received == counts.Unparseable:
		return report, problem.New(problem.Invalid, "none of the %d rows could be read; the first: %s", counts.Received, report.Errors[0])
	}
	return report, w.finish()
}

// plan reads the inputs once already if it has types to discover.
func (j *Job) plan(ctx context.Context) (*plan, error) {
	p, err := newPlan(j.task.Schema)
	if err != nil {
		return nil, err
	}
	p.intervals, p.badValueFate, p.sampleErrors = j.task.Intervals, flawed, j.task.SampleErrors
	p.undiscovered[vector.TimeColumn] = true // as in Druid
	if j.task.Schema.Discovery != spec.DiscoverTypes {
		return p, nil
	}
	var fields survey
	p.surveying = true
	err = p.read(ctx, j.inputs, j.task.Format, func(rows *parcel) error {
		defer rows.release()
		return fields.add(rows)
	})
	p.surveying, p.shapes = false, fields.shapes
	return p, err
}
