package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hengedb/henge/node/cluster"
	"github.com/hengedb/henge/raftfsm"
)

func (n *testNode) submit(segmentGranularity, ioOptions, rows string) string {
	spec := fmt.Sprintf(`{"type": "index_parallel", "spec": {"dataSchema": %s, "ioConfig": {"type": "index_parallel", %s
		"inputFormat": {"type": "json"}, "inputSource": {"type": "inline", "data": %s}}}}`, ledgerSchema(segmentGranularity), ioOptions, strconv.Quote(rows))
	id, err := n.tasks.Submit(n.t.Context(), []byte(spec))
	if err != nil {
		n.t.Error(err)
	}
	return id
}

func (n *testNode) awaitTask(id string, want raftfsm.TaskStatus) (task *raftfsm.Task) {
	n.t.Helper()
	eventually(n.t, "the task ends", func() (found bool) {
		task, found = n.cluster.State().Task(id)
		return found && !task.Open()
	})
	if task.Status != want {
		n.t.Errorf("the task ended as %s: %s", task.Status, task.Error)
	}
	return task
}

func TestAReplaceHidesOnlyWhatCameBeforeItsStart(t *testing.T) {
	nodes := startCluster(t, 3, 0)
	nodes[1].push("", threeDays("old"))
	nodes[0].before(isTask, func() {
		nodes[2].push("", threeDays("late"))
		nodes[0].passHorizon()
	})
	nodes[1].awaitTask(nodes[0].submit("day", "", rowsAt("new", 1, 25)), raftfsm.Succeeded)
	wantTotals(t, totals{"old": 1, "late": 3, "new": 2}, nodes...)

	nodes[1].awaitTask(nodes[1].submit("day", `"appendToExisting": true,`, rowsAt("more", 1)), raftfsm.Succeeded)
	awaitSwept(t, nodes...)
	wantTotals(t, totals{"old": 1, "late": 3, "new": 2, "more": 1}, nodes...)
}

func TestAFinerReplaceHidesPartOfASegmentWhichIsThenRewritten(t *testing.T) {
	n := startCluster(t, 1, 0)[0]
	n.push("", rowsAt("old", 0, 1, 2))
	n.awaitTask(n.submit("hour", "", rowsAt("new", 1)), raftfsm.Succeeded)
	wantTotals(t, totals{"old": 2, "new": 1}, n)
	eventually(t, "nothing is partly hidden", func() bool {
		return !slices.ContainsFunc(slices.Collect(n.current().Segments()), func(g *raftfsm.Segment) bool { return g.Visible != nil })
	})
	wantTotals(t, totals{"old": 2, "new": 1}, n)
}

func TestTheSecondOfTwoOverlappingReplacesStartsAgain(t *testing.T) {
	n := startCluster(t, 1, 0)[0]
	staged, overtaken := make(chan struct{}), make(chan struct{})
	n.before(isTask, func() { close(staged); <-overtaken })
	slow := n.submit("day", "", rowsAt("slow", 0))
	<-staged
	n.awaitTask(n.submit("day", "", threeDays("quick")), raftfsm.Succeeded)
	close(overtaken)
	if task := n.awaitTask(slow, raftfsm.Succeeded); task.Attempt != 2 {
		t.Errorf("the overtaken task ended on attempt %d", task.Attempt)
	}
	wantTotals(t, totals{"slow": 1, "quick": 2}, n)
}

func TestATaskCutOffByAStopOrACrashFails(t *testing.T) {
	n := startCluster(t, 1, 0)[0]
	n.push("", threeDays("old"))
	for reason, crash := range map[string]bool{"was stopped": false, "restarted": true} {
		staged, member := make(chan struct{}, 1), n.cluster
		n.tap.propose.Store(new(proposeHook(func(ctx context.Context, command raftfsm.Command) (raftfsm.Outcome, error) {
			if command.Publish != nil && len(staged) == 0 {
				staged <- struct{}{}
			}
			if command.Publish != nil || command.FailTask != nil && crash {
				return raftfsm.Outcome{}, errors.Join(cluster.ErrNotProposed, errors.New("cut off"))
			}
			return member.Propose(ctx, command)
		})))
		id := n.submit("day", "", threeDays("new"))
		<-staged
		n.stopNode()
		n = start(t, n.config)
		if task := n.awaitTask(id, raftfsm.Failed); !strings.Contains(task.Error, reason) || len(n.current().ReplaceStarts("ledger")) > 0 {
			t.Errorf("the task failed with %q, or its replace is still open", task.Error)
		}
		wantTotals(t, totals{"old": 3}, n)
	}
}
