package raftfsm

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/segments"
	"github.com/hengedb/henge/segments/store"
)

// TestRandomHistories has writers build publishes on one state and deliver them later, out
// of order and more than once. The visible rows must always be those of a model that knows
// nothing of segments; old states must not change; and a replica that is restored from
// snapshots must give the same outcomes.
func TestRandomHistories(t *testing.T) {
	for seed := range uint64(30) {
		h := &history{t: t, random: rand.New(rand.NewPCG(seed, 0)), machine: newMachine(), files: map[store.FileID][]row{}, starts: map[string]uint64{}}
		h.replica = h.State
		past := map[*State][]row{}
		for step := range 300 {
			h.step()
			if got := h.visible(h.State); !slices.Equal(got, h.want()) || !slices.Equal(got, h.visible(h.replica)) {
				t.Fatalf("seed %d, step %d: the rows are\n%v, and on the replica\n%v, but should be\n%v", seed, step, got, h.visible(h.replica), h.want())
			}
			if step%25 == 0 {
				past[h.State], h.replica = h.want(), restore(t, h.replica)
			}
		}
		for state, want := range past {
			if !slices.Equal(h.visible(state), want) {
				t.Fatalf("seed %d: the state at index %d has changed", seed, state.Index())
			}
		}
	}
}

type row struct{ id, time int64 }

type committedRow struct {
	row
	index uint64
}

type history struct {
	*machine
	t       *testing.T
	random  *rand.Rand
	replica *State

	files    map[store.FileID][]row
	inFlight []*Publish
	lastID   int64

	rows   []committedRow
	starts map[string]uint64
}

func byID(a, b row) int { return int(a.id - b.id) }

func (h *history) want() (rows []row) {
	for _, r := range h.rows {
		rows = append(rows, r.row)
	}
	return slices.SortedFunc(slices.Values(rows), byID)
}

func (h *history) read(g *Segment) []row {
	return slices.DeleteFunc(slices.Clone(h.files[g.File]), func(r row) bool { return !within(g.VisibleIntervals(), r.time) })
}

func within(intervals []chrono.Interval, t int64) bool {
	return slices.ContainsFunc(intervals, func(i chrono.Interval) bool { return i.Contains(t) })
}

func (h *history) visible(s *State) (rows []row) {
	for _, g := range s.Overlapping("ads", []chrono.Interval{chrono.Eternity}) {
		rows = append(rows, h.read(g)...)
	}
	return slices.SortedFunc(slices.Values(rows), byID)
}

func (h *history) apply(c Command) Outcome {
	outcome := h.do(c)
	var same Outcome
	if h.replica, same = h.replica.Apply(h.Index(), time.UnixMilli(0), reencode(h.t, c)); same != outcome {
		h.t.Fatalf("one replica answered %+v and the other %+v", outcome, same)
	}
	return outcome
}

func (h *history) chunk() chrono.Interval {
	width := []int64{10, 30, 60}[h.random.IntN(3)]
	start := h.random.Int64N(120/width) * width
	return chrono.Interval{Start: start, End: start + width}
}

func (h *history) stage(chunk chrono.Interval, rows []row) Staged {
	staged := Staged{File: store.NewFileID(), Stamp: h.Index(), Chunk: chunk, Holders: []string{"a"}}
	staged.Info = segments.Info{Rows: len(rows), MinTime: chunk.End, MaxTime: chunk.Start, Layout: testLayout}
	for _, r := range rows {
		staged.Info.MinTime, staged.Info.MaxTime = min(staged.Info.MinTime, r.time), max(staged.Info.MaxTime, r.time)
	}
	h.files[staged.File] = rows
	return staged
}

func (h *history) newSegments() (staged []Staged) {
	for range 1 + h.random.IntN(2) {
		chunk := h.chunk()
		rows := make([]row, 1+h.random.IntN(3))
		for i := range rows {
			h.lastID++
			rows[i] = row{h.lastID, chunk.Start + h.random.Int64N(chunk.End-chunk.Start)}
		}
		staged = append(staged, h.stage(chunk, rows))
	}
	return staged
}

func (h *history) send(p Publish) {
	h.lastID++
	p.Writer, p.Sequence, p.Begun, p.DataSource = fmt.Sprint(h.lastID), 1, h.Index(), "ads"
	h.inFlight = append(h.inFlight, &p)
}

func (h *history) step() {
	switch n := h.random.IntN(20); {
	case n < 4:
		h.send(Publish{Segments: h.newSegments(), Push: &PushCommit{}})
	case n < 5:
		ref := TaskRef{ID: fmt.Sprint(h.Index())}
		h.apply(Command{SubmitTask: &SubmitTask{TaskRef: ref, DataSource: "ads", Replace: true}})
		h.starts[ref.ID] = h.apply(Command{StartTask: &StartTask{TaskRef: ref, Attempt: 1}}).Index
		commit := &TaskCommit{TaskRef: ref, Attempt: 1}
		if h.random.IntN(3) == 0 {
			commit.Drop = []chrono.Interval{h.chunk()}
		}
		h.send(Publish{Segments: h.newSegments(), Task: commit})
	case n < 8:
		h.sendMerge()
	case n < 9:
		h.apply(Command{AdvanceHorizon: &AdvanceHorizon{To: max(h.Index(), 20) - 20}})
	case len(h.inFlight) > 0:
		h.deliver(h.random.IntN(len(h.inFlight)))
	}
}

func (h *history) sendMerge() {
	chunk, commit := h.chunk(), &MergeCommit{}
	var rows []row
	for _, g := range h.Overlapping("ads", []chrono.Interval{chunk}) {
		if g.Chunk == chunk && h.random.IntN(4) > 0 {
			commit.Inputs = append(commit.Inputs, Input{Number: g.Number, Revision: g.Revision})
			rows = append(rows, h.read(g)...)
		}
	}
	if len(rows) > 0 {
		h.send(Publish{Segments: []Staged{h.stage(chunk, rows)}, Merge: commit})
	}
}

func (h *history) deliver(i int) {
	p := h.inFlight[i]
	if h.random.IntN(4) > 0 {
		h.inFlight = slices.Delete(h.inFlight, i, i+1)
	}
	outcome := h.apply(Command{Publish: p})
	if outcome.Index != h.Index() || p.Merge != nil {
		return
	}
	if outcome.Rejected() {
		if p.Task != nil {
			h.apply(Command{FailTask: &FailTask{TaskRef: p.Task.TaskRef}})
		}
		return
	}
	if p.Task != nil {
		replaced := slices.Clone(p.Task.Drop)
		for _, staged := range p.Segments {
			replaced = append(replaced, staged.Chunk)
		}
		h.rows = slices.DeleteFunc(h.rows, func(r committedRow) bool { return r.index < h.starts[p.Task.TaskRef.ID] && within(replaced, r.time) })
	}
	for _, staged := range p.Segments {
		for _, r := range h.files[staged.File] {
			h.rows = append(h.rows, committedRow{r, outcome.Index})
		}
	}
}
