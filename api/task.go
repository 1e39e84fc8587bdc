package api

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/api/reply"
	"github.com/hengedb/henge/node/tasks"
	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

type taskBody struct {
	Task   string          `json:"task"`
	Status *taskStatusBody `json:"status,omitzero"`
}

// taskStatusBody is Druid's, and adds the row counts of a task that has ended.
type taskStatusBody struct {
	ID                 string              `json:"id"`
	GroupID            string              `json:"groupId"`
	Type               string              `json:"type"`
	CreatedTime        string              `json:"createdTime"`
	QueueInsertionTime string              `json:"queueInsertionTime"`
	StatusCode         raftfsm.TaskStatus  `json:"statusCode"`
	Status             raftfsm.TaskStatus  `json:"status"`
	RunnerStatusCode   raftfsm.TaskStatus  `json:"runnerStatusCode"`
	Duration           int64               `json:"duration"`
	Location           locationBody        `json:"location"`
	DataSource         string              `json:"dataSource"`
	ErrorMsg           *string             `json:"errorMsg"`
	RowStats           *raftfsm.TaskReport `json:"rowStats,omitzero"`
}

type locationBody struct {
	Host    *string `json:"host"`
	Port    int     `json:"port"`
	TLSPort int     `json:"tlsPort"`
}

func describeTask(state *raftfsm.State, task *raftfsm.Task) *taskStatusBody {
	created := chrono.FormatISO(task.Created)
	body := &taskStatusBody{
		ID: task.ID, GroupID: task.ID, Type: task.Type, DataSource: task.DataSource, CreatedTime: created, QueueInsertionTime: created,
		// To Druid a task is RUNNING from its submission; only the runner's status tells that it waits.
		Status: raftfsm.Running, RunnerStatusCode: task.Status, Duration: -1, Location: locationBody{Port: -1, TLSPort: -1},
	}
	if !task.Open() {
		body.Status, body.RunnerStatusCode, body.Duration, body.RowStats = task.Status, "NONE", max(0, task.Ended-task.Created), &task.Report
	}
	body.StatusCode = body.Status
	if task.Error != "" {
		body.ErrorMsg = &task.Error
	}
	if member, found := state.Member(task.Node); found {
		// A member's address was checked when it joined.
		host, port, _ := net.SplitHostPort(member.Address)
		body.Location.Host = &host
		body.Location.Port, _ = strconv.Atoi(port)
	}
	return body
}

func (s server) submitTask(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(w, r, "a task's spec", tasks.MaxSpecBytes)
	if err != nil {
		return err
	}
	id, err := s.node.Tasks().Submit(r.Context(), body)
	if err != nil {
		return err
	}
	reply.JSON(w, r, http.StatusOK, taskBody{Task: id})
	return nil
}

func (s server) taskStatus(w http.ResponseWriter, r *http.Request) error {
	state, err := s.metadata(w, r)
	if err != nil {
		return err
	}
	task, found := state.Task(r.PathValue("id"))
	if !found {
		return problem.New(problem.NotFound, "there is no task %q", r.PathValue("id"))
	}
	reply.JSON(w, r, http.StatusOK, taskBody{Task: task.ID, Status: describeTask(state, task)})
	return nil
}

func (s server) listTasks(w http.ResponseWriter, r *http.Request) error {
	filter, err := parseTaskFilter(r.URL.Query())
	if err != nil {
		return err
	}
	state, err := s.metadata(w, r)
	if err != nil {
		return err
	}
	all := state.Tasks()
	slices.SortStableFunc(all, func(a, b *raftfsm.Task) int { return cmp.Compare(b.Created, a.Created) })
	var listed []*taskStatusBody
	for _, task := range all {
		if filter.admits(task) {
			listed = append(listed, describeTask(state, task))
		}
	}
	reply.JSON(w, r, http.StatusOK, listed)
	return nil
}

// taskFilter is the parameters of Druid's task list. As there, created and maxComplete
// apply only to tasks that have ended.
type taskFilter struct {
	state, dataSource, taskType string
	created                     chrono.Interval
	maxComplete                 int
}

func parseTaskFilter(parameters url.Values) (f *taskFilter, err error) {
	f = &taskFilter{
		state: strings.ToLower(parameters.Get("state")), dataSource: parameters.Get("datasource"), taskType: parameters.Get("type"),
		created: chrono.Eternity, maxComplete: -1,
	}
	if !slices.Contains([]string{"", "waiting", "pending", "running", "complete"}, f.state) {
		return nil, problem.New(problem.Invalid, "state must be waiting, pending, running or complete, not %q", f.state)
	}
	if text := parameters.Get("createdTimeInterval"); text != "" {
		if f.created, err = chrono.ParseInterval(strings.ReplaceAll(text, "_", "/")); err != nil {
			return nil, problem.New(problem.Invalid, "createdTimeInterval: %w", err)
		}
	}
	if text := parameters.Get("max"); text != "" {
		if f.maxComplete, err = strconv.Atoi(text); err != nil || f.maxComplete < 0 {
			return nil, problem.New(problem.Invalid, "max must be a whole number, 0 or more, not %q", text)
		}
	}
	return f, nil
}

// admits counts the ended tasks that it has let through.
func (f *taskFilter) admits(task *raftfsm.Task) bool {
	if f.dataSource != "" && f.dataSource != task.DataSource || f.taskType != "" && f.taskType != task.Type {
		return false
	}
	if task.Open() {
		return f.state == "" || strings.EqualFold(f.state, string(task.Status))
	}
	if f.state != "" && f.state != "complete" || !f.created.Contains(task.Created) || f.maxComplete == 0 {
		return false
	}
	f.maxComplete--
	return true
}
