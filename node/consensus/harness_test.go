package consensus

import (
	"context"
	"flag"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/hengedb/henge/node/peer"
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

var eventually = peertest.Eventually

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// replica is a node behind a relay, so that it can be cut off.
type replica struct {
	*Raft
	t      *testing.T
	name   string
	dir    string
	relay  *peertest.Relay
	failed chan error
	stop   func()
}

const testSnapshotEntries = 16

func (r *replica) start(others []*replica) {
	port, err := peer.Listen(peertest.FreeAddress(r.t))
	must(r.t, err)
	network, err := peer.New(port, peer.Config{ID: r.name, Address: r.relay.Address(), Retired: func(string) bool { return false }})
	must(r.t, err)
	network.SetCluster("test")
	for _, other := range others {
		network.Book().Heard(peer.Contact{ID: other.name, Address: other.relay.Address()})
	}
	opened, err := Open(Config{
		Dir: r.dir, Network: network, Log: slog.New(slog.DiscardHandler),
		Fail: func(err error) { r.failed <- err }, SnapshotEntries: testSnapshotEntries,
	})
	must(r.t, err)
	go func() { _ = network.Serve(http.NotFoundHandler()) }()
	r.Raft = opened
	r.relay.Forward("127.0.0.1:" + port.Number())
	r.stop = sync.OnceFunc(func() {
		ended, cancel := context.WithCancel(context.Background())
		cancel()
		r.relay.Forward("")
		network.Close(ended)
		must(r.t, opened.Close())
	})
	r.t.Cleanup(r.stop)
}

// startReplicas starts voters and then non-voters. The leader is first.
func startReplicas(t *testing.T, voters, nonVoters int) []*replica {
	all := make([]*replica, voters+nonVoters)
	for i := range all {
		all[i] = &replica{t: t, name: string(rune('a' + i)), dir: t.TempDir(), relay: peertest.NewRelay(t), failed: make(chan error, 1)}
	}
	for _, r := range all {
		r.start(all)
	}
	must(t, all[0].Bootstrap(t.Context()))
	for i, r := range all[1:] {
		enrol := (*Raft).Add
		if i+1 < voters {
			enrol = (*Raft).Promote
		}
		eventually(t, "a replica is enrolled", func() bool { return enrol(leaderOf(t, all).Raft, t.Context(), r.name) == nil })
	}
	for _, r := range all {
		r.current()
	}
	i := slices.Index(all, leaderOf(t, all))
	all[0], all[i] = all[i], all[0]
	return all
}

func leaderOf(t *testing.T, all []*replica) *replica {
	var i int
	eventually(t, "one leads", func() bool {
		i = slices.IndexFunc(all, func(r *replica) bool { return r.IsLeader() })
		return i >= 0
	})
	return all[i]
}

// partition cuts the links between two groups, and returns a function that mends them.
func partition(these, those []*replica) (mend func()) {
	shun := func(hosts, callers []*replica) {
		for _, host := range hosts {
			host.relay.Hold(func(id string) bool {
				return slices.ContainsFunc(callers, func(r *replica) bool { return r.name == id })
			})
		}
	}
	shun(these, those)
	shun(those, these)
	return func() { shun(slices.Concat(these, those), nil) }
}

func joinCommand(id string) raftfsm.Command {
	return raftfsm.Command{Join: &raftfsm.Join{Member: raftfsm.Member{ID: id, Address: id}}}
}

// write commits a value that has can find.
func (r *replica) write(value string) {
	r.t.Helper()
	eventually(r.t, "a write is accepted", func() bool {
		_, err := r.Propose(r.t.Context(), joinCommand(value))
		return err == nil
	})
}

func has(state *raftfsm.State, value string) bool {
	_, found := state.Member(value)
	return found
}

func (r *replica) current() (state *raftfsm.State) {
	r.t.Helper()
	eventually(r.t, "a read is answered", func() bool {
		state, _ = r.Current(r.t.Context())
		return state != nil
	})
	return state
}
