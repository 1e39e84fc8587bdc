package node

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/hengedb/henge/raftfsm"
)

func TestSmallSegmentsAreMergedAndTheirFilesSwept(t *testing.T) {
	nodes := startCluster(t, 3, 0)
	for range 12 {
		nodes[0].push("", threeDays("a"))
	}
	eventually(t, "the segments are merged", func() bool { return nodes[0].current().SegmentCount() < 3*8 })
	wantTotals(t, totals{"a": 36}, nodes...)
	eventually(t, "every chunk is merged", func() bool { return nodes[0].current().SegmentCount() <= 3*5 })
	awaitSwept(t, nodes...)
	awaitCopies(t, nodes...)
	wantTotals(t, totals{"a": 36}, nodes...)
}

func TestAMergeDoesNotBringReplacedRowsBack(t *testing.T) {
	n := startCluster(t, 1, 0)[0]
	merged, replaced := make(chan struct{}), make(chan struct{})
	n.before(isMerge, func() { close(merged); <-replaced })
	for range 8 {
		n.push("", rowsAt("old", 0, 1))
	}
	<-merged
	n.awaitTask(n.submit("hour", "", rowsAt("new", 1)), raftfsm.Succeeded)
	close(replaced)
	eventually(t, "the old segments are rewritten", func() bool { return n.current().SegmentCount() == 2 })
	wantTotals(t, totals{"old": 8, "new": 1}, n)
}

func TestAClaimIsCompactedFromSeveralNodes(t *testing.T) {
	nodes := startCluster(t, 3, 0)
	want := totals{}
	for i := range 6 {
		want[fmt.Sprint(i)] = 1
		nodes[i%3].push("", rowsAt(fmt.Sprint(i), 0))
	}
	nodes[0].do(raftfsm.Command{ClaimSegments: &raftfsm.ClaimSegments{Node: nodes[1].cluster.ID(), Segments: []uint64{1, 2, 3, 4, 5, 6}}})
	eventually(t, "the chunk is one segment", func() bool { return nodes[0].current().SegmentCount() == 1 })
	awaitSwept(t, nodes...)
	wantTotals(t, want, nodes...)
}

func TestCopiesFollowTheMembers(t *testing.T) {
	first := startCluster(t, 1, time.Second)[0]
	first.push("", threeDays("a"))
	second, third := first.join(), first.join()
	awaitCopies(t, first, second, third)
	eventually(t, "all three vote", func() bool {
		statuses := second.cluster.Nodes()
		return len(statuses) == 3 && statuses[0].Voter && statuses[1].Voter && statuses[2].Voter
	})

	first.stopNode()
	awaitCopies(t, second, third)
	wantTotals(t, totals{"a": 3}, second, third)
	if o := second.Overview(); o.UnderReplicated != 0 || o.Segments != 3 {
		t.Errorf("the overview is %+v", o)
	}

	first = start(t, first.config)
	awaitCopies(t, first, second, third)
	awaitSwept(t, first, second, third)
	wantTotals(t, totals{"a": 3}, first, second, third)
}

func TestDamagedAndMissingFilesAreReadElsewhereAndMended(t *testing.T) {
	nodes := startCluster(t, 3, 0)
	nodes[2].push("", threeDays("a"))
	nodes[2].stopNode()
	files, err := filepath.Glob(filepath.Join(nodes[2].config.Cluster.DataDir, "segments", "*"))
	must(t, err)
	must(t, os.Remove(files[0]))
	must(t, os.Truncate(files[1], 100))
	contents, err := os.ReadFile(files[2])
	must(t, err)
	contents[20] ^= 1
	must(t, os.WriteFile(files[2], contents, 0o600))

	nodes[2] = start(t, nodes[2].config)
	wantTotals(t, totals{"a": 3}, nodes...)
	awaitCopies(t, nodes...)
	if slices.ContainsFunc(slices.Collect(nodes[2].current().Segments()), func(g *raftfsm.Segment) bool { return nodes[2].store.Verify(g.File) != nil }) {
		t.Error("a file is still bad")
	}
}
