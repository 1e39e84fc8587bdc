package cluster

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hengedb/henge/node/peer"
	"github.com/hengedb/henge/node/peer/peertest"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
	"github.com/hengedb/henge/raftfsm/fsmtest"
)

func TestDecide(t *testing.T) {
	empty := func(id, address string) reply {
		return reply{asked: "as-" + id, Greeting: peer.Greeting{Node: peer.Contact{ID: id, Address: address}}}
	}
	a, b, c := empty("a", "localhost:1001"), empty("b", "127.0.0.1:1002"), empty("c", "127.0.0.1:1003")
	member, alone := c, c
	member.Cluster, alone.Alone = "x", true
	silent := reply{asked: "as-c", err: errors.New("refused")}
	for _, test := range []struct {
		name, self string
		replies    []reply
		want       string
	}{
		{"no list", "a", nil, "found"},
		{"only itself", "a", []reply{a}, "found"},
		{"first, in any order and spelling", "a", []reply{c, b, a, a}, "found"},
		{"not first", "b", []reply{b, a, c}, "wait as-a has not founded"},
		{"first, but one is silent", "a", []reply{a, b, silent}, "wait cannot talk to as-c: refused"},
		{"first, but one has a cluster", "a", []reply{a, silent, member}, "join x"},
		{"first, but one is about to found alone", "a", []reply{a, alone}, "wait as-c has not founded"},
		{"not listed", "a", []reply{b, c}, "wait as-b has not founded"},
	} {
		got := "found"
		if next := decide(test.self, test.replies); next.join != nil {
			got = "join " + next.join.Cluster
		} else if next.waitFor != "" {
			got = "wait " + next.waitFor
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestLoneNodeKeepsItsIdentityAndState(t *testing.T) {
	t.Parallel()
	first := startCluster(t, 1, Config{})[0]
	index := first.mustPropose()
	first.crash()

	again := start(t, Config{DataDir: first.config.DataDir, Listen: peertest.FreeAddress(t)})
	awaitHealthy(t, again)
	state, err := again.Current(t.Context())
	if err != nil || state.Index() < index || again.ID() != first.ID() || state.ClusterID() != first.State().ClusterID() {
		t.Fatalf("after a restart: node %s, error %v", again.ID(), err)
	}
	if warnings := again.Warnings(); len(warnings) > 0 {
		t.Errorf("a healthy node warns %q", warnings)
	}
}

func TestSharedListFoundsOneClusterOnceAllAnswer(t *testing.T) {
	t.Parallel()
	var nodes []*testNode
	var numeric, named []string
	for range 3 {
		address := peertest.FreeAddress(t)
		numeric, named = append(numeric, address), append(named, strings.Replace(address, "127.0.0.1", "localhost", 1))
	}
	nodes = append(nodes, start(t, Config{Listen: numeric[0], Join: named}), start(t, Config{Listen: named[1], Join: numeric}))
	for _, n := range nodes {
		n.awaitLog("waiting to join a cluster: cannot talk to")
		eventually(t, "it has waited for longer than a write would", n.raft.Leaderless)
		if n.network.Cluster() != "" {
			t.Fatal("a node founded before all had answered")
		}
	}
	nodes = append(nodes, start(t, Config{Listen: numeric[2], Join: []string{named[2], numeric[1], named[0]}}))
	awaitHealthy(t, nodes...)
}

func TestNodeWithoutClusterRefusesWork(t *testing.T) {
	t.Parallel()
	n := start(t, Config{Join: []string{peertest.NewRelay(t).Address()}})
	if _, err := n.Propose(t.Context(), noop); !errors.Is(err, ErrNotProposed) || problem.KindOf(err) != problem.Unavailable {
		t.Errorf("Propose: %v", err)
	}
	if _, stale, err := n.Read(t.Context()); stale || problem.KindOf(err) != problem.Unavailable || n.Ready() {
		t.Errorf("Read: stale %v, %v", stale, err)
	}
}

func TestCrashWhileFoundingStartsAfresh(t *testing.T) {
	t.Parallel()
	half := open(t, Config{})
	if err := half.raft.Bootstrap(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := half.commit(t.Context(), raftfsm.Command{Found: &raftfsm.Found{ClusterID: "abandoned"}}); err != nil {
		t.Fatal(err)
	}
	half.crash()

	n := start(t, half.config)
	awaitHealthy(t, n)
	if id := n.State().ClusterID(); id == "abandoned" || id != n.network.Cluster() {
		t.Errorf("the log says cluster %q and the directory %q", id, n.network.Cluster())
	}
}

func TestCrashWhileJoiningResumes(t *testing.T) {
	t.Parallel()
	founder := startCluster(t, 1, Config{})[0]
	half := open(t, Config{Join: []string{founder.Address()}})
	if err := half.form(t.Context()); err != nil {
		t.Fatal(err)
	}
	half.crash()

	// Even without --join, it must not found a cluster of its own.
	awaitHealthy(t, founder, start(t, Config{DataDir: half.config.DataDir}))
}

func TestWipedNodeReplacesTheMemberAtItsAddress(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 3, Config{})
	lost := nodes[0]
	lost.crash()
	eventually(t, "the others miss it", func() bool { return !nodes[1].status(lost.ID()).Alive })

	// It has no --join, and spells its address differently.
	nodes[0] = start(t, Config{Listen: strings.Replace(lost.Address(), "127.0.0.1", "localhost", 1)})
	awaitHealthy(t, nodes...)
	eventually(t, "the old id is gone", func() bool {
		return nodes[1].State().Retired(lost.ID()) && len(nodes[1].Nodes()) == 3 && len(nodes[1].raft.Servers()) == 3
	})

	ghost := start(t, Config{DataDir: lost.config.DataDir})
	if err := ghost.awaitFailure(); !errors.Is(err, peer.ErrRetired) {
		t.Errorf("the old disk came back and was told: %v", err)
	}
}

func TestMemberWithTheOnlyCopyIsNotRetiredAtOnce(t *testing.T) {
	t.Parallel()
	leader, log := startCluster(t, 1, Config{})[0], fsmtest.New(t, "a", "b", "c")
	log.Push(log.Staged(1, "a", "b"))
	b, _ := log.Member("b")
	if err := leader.checkNotNeeded(log.State, b); err != nil {
		t.Errorf("with two copies: %v", err)
	}
	log.Do(raftfsm.Command{Retire: &raftfsm.Retire{ID: "a"}})
	if err := leader.checkNotNeeded(log.State, b); err == nil || !strings.Contains(err.Error(), "only copy") {
		t.Errorf("with one copy: %v", err)
	}
}

func TestCopiedDirectoryIsRefused(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 2, Config{})
	nodes[1].crash()
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(nodes[1].config.DataDir)); err != nil {
		t.Fatal(err)
	}
	nodes[1] = start(t, nodes[1].config)
	awaitHealthy(t, nodes...)
	if err := start(t, Config{DataDir: copied}).awaitFailure(); !strings.Contains(err.Error(), "is a copy") {
		t.Error(err)
	}
}

func TestAllAddressesChangeAtOnce(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 3, Config{})
	index := nodes[1].mustPropose()
	for _, n := range nodes {
		n.crash()
	}
	// Two swap addresses, and all are told only of the third's new one.
	addresses := []string{nodes[1].Address(), nodes[0].Address(), peertest.FreeAddress(t)}
	for i, n := range nodes {
		nodes[i] = start(t, Config{DataDir: n.config.DataDir, Listen: addresses[i], Join: addresses[2:]})
	}
	awaitHealthy(t, nodes...)
	for _, n := range nodes {
		if n.State().Index() < index || len(n.Nodes()) != 3 {
			t.Errorf("node %s is at %d of %d, with members %v", n.ID(), n.State().Index(), index, n.Nodes())
		}
	}
}

func TestAMemberWithoutItsLogIsRefused(t *testing.T) {
	t.Parallel()
	for _, lose := range []func(string) error{os.Remove, func(path string) error { return os.Truncate(path, 0) }} {
		n := startCluster(t, 1, Config{})[0]
		n.crash()
		path := filepath.Join(n.dir.RaftPath(), "log.db")
		if err := lose(path); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(n.config); err == nil || !strings.Contains(err.Error(), path+" is missing or empty") {
			t.Errorf("opening gave %v", err)
		}
	}
}
