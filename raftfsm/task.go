package raftfsm

import (
	"slices"

	"github.com/hengedb/henge/query/chrono"
)

// TaskStatus is how far a task has got.
type TaskStatus string

// The statuses, under Druid's names.
const (
	Pending   TaskStatus = "PENDING"
	Running   TaskStatus = "RUNNING"
	Succeeded TaskStatus = "SUCCESS"
	Failed    TaskStatus = "FAILED"
)

// TaskRef names one submission of a task. Users choose ids, and may use one again once its
// task has left the history, so the node that takes a task adds a random token.
type TaskRef struct {
	ID    string `json:"id"`
	Token string `json:"token"`
}

// TaskReport counts a task's rows, under Druid's names.
type TaskReport struct {
	Processed          int64 `json:"processed"`
	ProcessedWithError int64 `json:"processedWithError"`
	ThrownAway         int64 `json:"thrownAway"`
	Unparseable        int64 `json:"unparseable"`
	// SampleErrors say what was wrong with the first few bad rows.
	SampleErrors []string `json:"sampleErrors,omitempty"`
}

// Task is a batch ingestion. Times are epoch milliseconds.
type Task struct {
	TaskRef
	Type       string
	DataSource string
	Node       string
	Replace    bool

	Status  TaskStatus
	Attempt int
	Error   string
	Report  TaskReport

	Created, Ended int64
	// FirstStartIndex holds back the horizon, so that all the task's staged files are kept.
	FirstStartIndex uint64
	// StartIndex is where the current attempt started: a replace hides the rows committed before it.
	StartIndex uint64
	EndIndex   uint64
	// Overtaken is what other tasks have replaced since StartIndex.
	Overtaken []chrono.Interval
}

// SubmitTask records a Pending task. Repeating it changes nothing.
type SubmitTask struct {
	TaskRef    TaskRef `json:"ref"`
	Type       string  `json:"type"`
	DataSource string  `json:"dataSource"`
	Node       string  `json:"node"`
	Replace    bool    `json:"replace,omitzero"`
}

func (c *SubmitTask) apply(s *State, now int64) Outcome {
	if known, found := s.Task(c.TaskRef.ID); !found {
		s.putTask(&Task{
			TaskRef: c.TaskRef, Type: c.Type, DataSource: c.DataSource, Node: c.Node, Replace: c.Replace,
			Status: Pending, Created: now,
		})
	} else if known.TaskRef != c.TaskRef {
		return reject(TaskExists, "task %s already exists", c.TaskRef.ID)
	}
	return Outcome{}
}

// StartTask begins a task's next attempt; the first is 1. Repeating it changes nothing.
type StartTask struct {
	TaskRef TaskRef `json:"ref"`
	Attempt int     `json:"attempt"`
}

func (c *StartTask) apply(s *State) Outcome {
	task, open := s.openTask(c.TaskRef)
	if !open || c.Attempt < task.Attempt {
		return reject(TaskEnded, "attempt %d of task %s has ended", c.Attempt, c.TaskRef.ID)
	}
	if c.Attempt > task.Attempt {
		started := *task
		started.Status, started.Attempt, started.StartIndex, started.Overtaken = Running, c.Attempt, s.Applied, nil
		if started.FirstStartIndex == 0 {
			started.FirstStartIndex = s.Applied
		}
		s.putTask(&started)
	}
	return Outcome{}
}

// FailTask ends an open task, and with it any replace that the task had started.
type FailTask struct {
	TaskRef TaskRef    `json:"ref"`
	Error   string     `json:"error"`
	Report  TaskReport `json:"report,omitzero"`
}

func (c *FailTask) apply(s *State, now int64) Outcome {
	task, open := s.openTask(c.TaskRef)
	if !open {
		return reject(TaskEnded, "task %s has already ended", c.TaskRef.ID)
	}
	failed := *task
	failed.Status, failed.Error, failed.Report = Failed, c.Error, c.Report
	s.endTask(&failed, now)
	return Outcome{}
}

// Open reports whether the task has yet to succeed or fail.
func (t *Task) Open() bool { return t.EndIndex == 0 }

// Task finds a task that is open or in the history.
func (s *State) Task(id string) (*Task, bool) { return s.tasks.get(&Task{TaskRef: TaskRef{ID: id}}) }

// Tasks lists the open tasks and the history, by id.
func (s *State) Tasks() []*Task { return slices.Collect(s.tasks.all()) }

// OpenTasks lists the pending and running tasks, by id.
func (s *State) OpenTasks() []*Task { return slices.Collect(s.openTasks.all()) }

func (s *State) openTask(ref TaskRef) (*Task, bool) {
	task, found := s.Task(ref.ID)
	return task, found && task.TaskRef == ref && task.Open()
}

func (s *State) putTask(task *Task) {
	s.tasks.set(s.generation, task)
	if task.Open() {
		s.openTasks.set(s.generation, task)
	} else {
		s.openTasks.delete(s.generation, task)
		s.endedTasks.set(s.generation, task)
	}
}

func (s *State) endTask(task *Task, now int64) {
	task.Ended, task.EndIndex, task.Overtaken = now, s.Applied, nil
	s.putTask(task)
	if s.endedTasks.len() > maxEndedTasks {
		oldest, _ := s.endedTasks.first()
		s.endedTasks.delete(s.generation, oldest)
		s.tasks.delete(s.generation, oldest)
	}
}
