// Package fsmtest builds metadata for the tests of the planners that read it.
package fsmtest

import (
	"testing"
	"time"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/raftfsm"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/store"
	"github.com/hengedb/henge/segments/vector"
)

// DataSource is where all the segments go.
const DataSource = "ads"

// Log applies commands, and fails the test if one is rejected.
type Log struct {
	*raftfsm.State
	// Now is the time of the next command.
	Now time.Time
	t   testing.TB
}

// New starts a cluster with the given members.
func New(t testing.TB, members ...string) *Log {
	l := &Log{State: raftfsm.NewState(), Now: time.UnixMilli(0), t: t}
	for _, id := range members {
		l.Join(id)
	}
	return l
}

// Do applies a command.
func (l *Log) Do(command raftfsm.Command) {
	l.t.Helper()
	var outcome raftfsm.Outcome
	if l.State, outcome = l.Apply(l.Index()+1, l.Now, command); outcome.Rejected() {
		l.t.Fatalf("a command was rejected: %s", outcome.Detail)
	}
}

// Join adds a member.
func (l *Log) Join(id string) {
	l.Do(raftfsm.Command{Join: &raftfsm.Join{Member: raftfsm.Member{ID: id, Address: id + ":1"}}})
}

// Staged returns a segment that has a row at each end of the chunk [0, 100).
func (l *Log) Staged(rows int, holders ...string) raftfsm.Staged {
	layout := segments.Layout{Columns: []segments.ColumnInfo{{Name: vector.TimeColumn, Type: vector.Long}}}
	return raftfsm.Staged{
		File: store.NewFileID(), Stamp: l.Index(), Chunk: chrono.Interval{End: 100}, Holders: holders,
		Info: segments.Info{Rows: rows, MaxTime: 99, Size: int64(rows), Layout: layout},
	}
}

// Publish fills in the writer and the datasource.
func (l *Log) Publish(p raftfsm.Publish) {
	l.t.Helper()
	p.Writer, p.Sequence, p.DataSource = "writer", l.Index(), DataSource
	l.Do(raftfsm.Command{Publish: &p})
}

// Push appends segments.
func (l *Log) Push(staged ...raftfsm.Staged) {
	l.t.Helper()
	l.Publish(raftfsm.Publish{Segments: staged, Push: &raftfsm.PushCommit{}})
}

// Merge swaps segments for one with all their rows, on the first one's holders.
func (l *Log) Merge(inputs []*raftfsm.Segment) {
	l.t.Helper()
	commit, rows := &raftfsm.MergeCommit{}, 0
	for _, g := range inputs {
		commit.Inputs, rows = append(commit.Inputs, raftfsm.Input{Number: g.Number, Revision: g.Revision}), rows+g.Info.Rows
	}
	l.Publish(raftfsm.Publish{Segments: []raftfsm.Staged{l.Staged(rows, inputs[0].Holders...)}, Merge: commit})
}

// StartReplace submits and starts a replacing task on a node.
func (l *Log) StartReplace(id, node string) raftfsm.TaskRef {
	ref := raftfsm.TaskRef{ID: id}
	l.Do(raftfsm.Command{SubmitTask: &raftfsm.SubmitTask{TaskRef: ref, DataSource: DataSource, Node: node, Replace: true}})
	l.Do(raftfsm.Command{StartTask: &raftfsm.StartTask{TaskRef: ref, Attempt: 1}})
	return ref
}
