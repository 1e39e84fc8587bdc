package tasks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hengedb/henge/ingest"
	"github.com/hengedb/henge/ingest/spec"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/raftfsm"
)

// run is a task that this node has taken and not finished.
type run struct {
	ref  raftfsm.TaskRef
	task *spec.Task
	job  *ingest.Job
	size int

	ctx    context.Context
	cancel context.CancelFunc

	attempt int
	report  raftfsm.TaskReport
}

func (r *Runner) execute(t *run) {
	switch err := r.ingest(t); {
	case err == nil:
		r.Log.Info("task succeeded", "task", t.ref.ID, "rows", t.report.Processed+t.report.ProcessedWithError, "unparseable", t.report.Unparseable)
	case t.ctx.Err() == nil:
		r.fail(t.ctx, t.ref, err.Error(), t.report)
	}
}

func (r *Runner) ingest(t *run) error {
	started, err := r.startAttempt(t)
	if err != nil {
		return err
	}
	// The whole task reads the lookups as they were when it started.
	ctx := scope.With(t.ctx, started.Scope(r.JavaScript))
	if err := t.task.Schema.CheckScope(ctx); err != nil {
		return err
	}
	scratch := filepath.Join(r.ScratchDir, t.ref.Token)
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	batch := r.publisher.NewBatch(t.ctx, t.task.Schema.DataSource, runPatience)
	defer batch.Close()
	report, err := t.job.Run(ctx, scratch, batch.Add)
	counts := report.Counts
	t.report = raftfsm.TaskReport{
		Processed: counts.Sent - counts.ProcessedWithError, ProcessedWithError: counts.ProcessedWithError,
		ThrownAway: counts.Dropped, Unparseable: counts.Unparseable,
	}
	for _, sample := range report.Errors[:min(len(report.Errors), maxSampleErrors)] {
		t.report.SampleErrors = append(t.report.SampleErrors, shorten(sample))
	}
	for err == nil {
		var outcome raftfsm.Outcome
		switch outcome, err = batch.Commit(raftfsm.Publish{Task: t.commit()}); {
		case err != nil || !outcome.Rejected():
			return err
		case outcome.Rejection == raftfsm.Overtaken:
			// Its input is outside the cluster, so starting again would build the same segments.
			_, err = r.startAttempt(t)
		default:
			err = errors.New(outcome.Detail)
		}
	}
	return err
}

func (t *run) commit() *raftfsm.TaskCommit {
	commit := &raftfsm.TaskCommit{TaskRef: t.ref, Attempt: t.attempt, Report: t.report}
	if t.task.DropExisting && !t.task.Append {
		commit.Drop = t.task.Intervals
	}
	return commit
}

// startAttempt returns a state that includes the start.
func (r *Runner) startAttempt(t *run) (*raftfsm.State, error) {
	t.attempt++
	outcome, err := r.publisher.Propose(t.ctx, raftfsm.Command{StartTask: &raftfsm.StartTask{TaskRef: t.ref, Attempt: t.attempt}}, runPatience)
	if err == nil && outcome.Rejected() {
		err = errors.New(outcome.Detail)
	}
	if err != nil {
		return nil, fmt.Errorf("starting the task: %w", err)
	}
	return r.cluster.Await(t.ctx, outcome.Index)
}
