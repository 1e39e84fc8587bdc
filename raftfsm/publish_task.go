package raftfsm

import (
	"slices"

	"github.com/hengedb/henge/query/chrono"
)

// TaskCommit publishes all that a task has built, and marks it Succeeded. If the task
// replaces, it also hides the rows that were committed before its start, in each chunk
// that it brings a segment for.
type TaskCommit struct {
	TaskRef TaskRef `json:"ref"`
	Attempt int     `json:"attempt"`
	// Drop lists intervals that a replace empties even where it brings no rows.
	Drop   []chrono.Interval `json:"drop,omitzero"`
	Report TaskReport        `json:"report"`
}

func (c *TaskCommit) replaced(p *Publish) []chrono.Interval {
	intervals := slices.Clone(c.Drop)
	for _, staged := range p.Segments {
		intervals = append(intervals, staged.Chunk)
	}
	return chrono.Condense(intervals)
}

func (c *TaskCommit) check(s *State, p *Publish) Outcome {
	task, open := s.openTask(c.TaskRef)
	if !open || task.Status != Running || task.Attempt != c.Attempt {
		return reject(TaskEnded, "attempt %d of task %s is not running", c.Attempt, c.TaskRef.ID)
	}
	if task.DataSource != p.DataSource || !task.Replace && len(c.Drop) > 0 {
		return reject(Malformed, "the publish does not fit task %s", task.ID)
	}
	if overlap := chrono.Intersect(task.Overtaken, c.replaced(p)); len(overlap) > 0 {
		return reject(Overtaken, "another task has replaced %s since this one started", overlap[0])
	}
	return Outcome{}
}

func (c *TaskCommit) apply(s *State, p *Publish, now int64) {
	task, _ := s.openTask(c.TaskRef)
	succeeded := *task
	succeeded.Status, succeeded.Report = Succeeded, c.Report
	s.endTask(&succeeded, now)
	if task.Replace {
		intervals := c.replaced(p)
		for _, g := range s.Overlapping(p.DataSource, intervals) {
			if g.LastCommit < task.StartIndex {
				s.hide(g, intervals, now)
			}
		}
		for _, other := range s.openReplaces(p.DataSource) {
			overtaken := *other
			overtaken.Overtaken = chrono.Condense(slices.Concat(other.Overtaken, intervals))
			s.putTask(&overtaken)
		}
	}
	s.addSegments(p, origin{firstCommit: s.Applied, lastCommit: s.Applied, replacing: task.Replace}, now)
}

func (s *State) hide(g *Segment, intervals []chrono.Interval, now int64) {
	// Only the intervals that reach into the chunk matter, and a replace may have thousands.
	from, _ := slices.BinarySearchFunc(intervals, g.Chunk.Start, func(i chrono.Interval, start int64) int {
		if i.End <= start {
			return -1
		}
		return 1
	})
	to := from
	for to < len(intervals) && intervals[to].Start < g.Chunk.End {
		to++
	}
	before := g.VisibleIntervals()
	after := chrono.Subtract(before, intervals[from:to])
	rows := []chrono.Interval{{Start: g.Info.MinTime, End: g.Info.MaxTime + 1}}
	switch left := chrono.Intersect(after, rows); {
	case len(left) == 0:
		s.removeSegment(g, Replaced, now)
	case !slices.Equal(left, chrono.Intersect(before, rows)):
		revised := *g
		revised.Visible = after
		revised.Revision++
		s.putSegment(&revised)
	}
}

// openReplaces lists a datasource's replaces that have started and not ended.
func (s *State) openReplaces(dataSource string) []*Task {
	var open []*Task
	for task := range s.openTasks.all() {
		if task.Replace && task.Status == Running && task.DataSource == dataSource {
			open = append(open, task)
		}
	}
	return open
}

// ReplaceStarts lists, in order, the indexes that no merge in the datasource may span.
func (s *State) ReplaceStarts(dataSource string) []uint64 {
	var starts []uint64
	for _, task := range s.openReplaces(dataSource) {
		starts = append(starts, task.StartIndex)
	}
	slices.Sort(starts)
	return starts
}
