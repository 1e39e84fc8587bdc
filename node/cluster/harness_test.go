package cluster

import (
	"bytes"
	"context"
	"flag"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hengedb/henge/node/peer/peertest"
	"github.com/hengedb/henge/raftfsm"
)

// TestMain runs every test at once, since they mostly wait for timeouts.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "32"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var (
	eventually = peertest.Eventually
	noop       = raftfsm.Command{Noop: &raftfsm.Noop{}}
)

type testNode struct {
	*Cluster
	t      *testing.T
	config Config
	output *syncBuffer
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// open fills in a directory and an address, if cfg lacks them.
func open(t *testing.T, cfg Config) *testNode {
	t.Helper()
	if cfg.DataDir == "" {
		cfg.DataDir = t.TempDir()
	}
	if cfg.Listen == "" {
		cfg.Listen = peertest.FreeAddress(t)
	}
	n := &testNode{t: t, config: cfg, output: &syncBuffer{}}
	cfg.Log = slog.New(slog.NewTextHandler(n.output, nil))
	var err error
	if n.Cluster, err = Open(cfg); err != nil {
		t.Fatal(err)
	}
	n.HandlePeer("POST /peer/v1/echo", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(w, r.Body)
	}))
	t.Cleanup(func() {
		n.crash()
		if t.Failed() {
			if len(n.Failed()) > 0 {
				t.Logf("%s failed: %v", n.ID(), <-n.Failed())
			}
			t.Logf("%s warns %q after:\n%s", n.ID(), n.Warnings(), n.output)
		}
	})
	return n
}

func start(t *testing.T, cfg Config) *testNode {
	t.Helper()
	n := open(t, cfg)
	n.Start(http.NotFoundHandler())
	return n
}

// startCluster founds a cluster with the first node and joins the rest to it.
func startCluster(t *testing.T, size int, cfg Config) []*testNode {
	t.Helper()
	nodes := []*testNode{start(t, cfg)}
	cfg.Join = []string{nodes[0].Address()}
	for len(nodes) < size {
		nodes = append(nodes, start(t, cfg))
	}
	awaitHealthy(t, nodes...)
	return nodes
}

// crash stops the node with no goodbye and no hand-over.
func (n *testNode) crash() {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	n.network.Close(ended)
	if err := n.Close(ended); err != nil {
		n.t.Error(err)
	}
}

func (n *testNode) mustPropose() uint64 {
	n.t.Helper()
	var outcome raftfsm.Outcome
	eventually(n.t, "a write is accepted", func() bool {
		var err error
		outcome, err = n.Propose(n.t.Context(), noop)
		return err == nil
	})
	return outcome.Index
}

func (n *testNode) awaitWarning(words ...string) {
	n.t.Helper()
	says := func(text string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	eventually(n.t, "the node warns of "+strings.Join(words, ", "), func() bool { return slices.ContainsFunc(n.Warnings(), says) })
}

func (n *testNode) awaitLog(words string) {
	n.t.Helper()
	eventually(n.t, "the node logs "+words, func() bool { return strings.Contains(n.output.String(), words) })
}

func (n *testNode) awaitFailure() (err error) {
	n.t.Helper()
	eventually(n.t, "the node fails", func() bool { return len(n.Failed()) > 0 })
	return <-n.Failed()
}

func (n *testNode) status(id string) NodeStatus {
	for _, status := range n.Nodes() {
		if status.ID == id {
			return status
		}
	}
	return NodeStatus{}
}

// awaitHealthy waits until each node is ready and sees exactly these alive, at
// their addresses, with as many of them voting as should, and no other voter.
func awaitHealthy(t *testing.T, nodes ...*testNode) {
	t.Helper()
	wantVoters := min(maxVoters, (len(nodes)-1)/2*2+1)
	eventually(t, "the cluster is healthy", func() bool {
		for _, n := range nodes {
			voters := 0
			for _, other := range nodes {
				status := n.status(other.ID())
				if !status.Alive || status.Address != other.Address() {
					return false
				}
				if status.Voter {
					voters++
				}
			}
			if !n.Ready() || n.Leader() == "" || voters != wantVoters || len(n.raft.Voters()) != wantVoters {
				return false
			}
		}
		return true
	})
}

// leaderFirst reorders the nodes.
func leaderFirst(t *testing.T, nodes []*testNode) {
	t.Helper()
	eventually(t, "a node leads", func() bool {
		i := slices.IndexFunc(nodes, func(n *testNode) bool { return n.IsLeader() })
		if i >= 0 {
			nodes[0], nodes[i] = nodes[i], nodes[0]
		}
		return i >= 0
	})
}
