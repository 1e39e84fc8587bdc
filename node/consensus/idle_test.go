package consensus

import (
	"errors"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/raft"
)

func TestOnlyARepeatedMessageWaitsForNews(t *testing.T) {
	t.Parallel()
	r := startReplicas(t, 1, 0)[0]
	idle := &idler{r: r.Raft, entries: watchLog(raft.NewInmemStore()), hold: time.Hour}
	empty := func() *raft.AppendEntriesRequest {
		return &raft.AppendEntriesRequest{Term: 2, PrevLogEntry: 100, LeaderCommitIndex: r.raft.CommitIndex()}
	}
	for name, alter := range map[string]func(*raft.AppendEntriesRequest){
		"an entry":       func(m *raft.AppendEntriesRequest) { m.PrevLogEntry, m.Entries = 99, []*raft.Log{{Index: 100}} },
		"a commit":       func(m *raft.AppendEntriesRequest) { m.LeaderCommitIndex++ },
		"a term":         func(m *raft.AppendEntriesRequest) { m.Term++ },
		"a fresh outage": func(m *raft.AppendEntriesRequest) { idle.note("b", m, false) },
	} {
		request := empty()
		idle.note("b", request, true)
		if alter(request); idle.superseded("b", request) {
			t.Errorf("a message after %s was dropped", name)
		}
	}
	for name, news := range map[string]func(){
		"a commit": func() { r.write("news") },
		"an entry": func() { must(t, idle.entries.StoreLogs([]*raft.Log{{Index: 101}})) },
	} {
		idle.entries = watchLog(raft.NewInmemStore())
		request, dropped := empty(), make(chan bool, 1)
		idle.note("b", request, true)
		go func() { dropped <- idle.superseded("b", request) }()
		time.Sleep(20 * time.Millisecond)
		if len(dropped) > 0 {
			t.Fatal("a repeat was not held")
		}
		if news(); !<-dropped {
			t.Errorf("a repeat was sent ahead of %s", name)
		}
	}
}

type fillingStore struct {
	raft.LogStore
	full bool
}

func (s *fillingStore) StoreLogs(entries []*raft.Log) error {
	if s.full {
		return syscall.ENOSPC
	}
	return s.LogStore.StoreLogs(entries)
}

func TestALogFaultLastsUntilAnAppendSucceeds(t *testing.T) {
	disk := &fillingStore{LogStore: raft.NewInmemStore(), full: true}
	r := &Raft{entries: watchLog(disk)}
	if err := r.entries.StoreLogs([]*raft.Log{{Index: 1}}); err == nil || !errors.Is(r.LogFault(), syscall.ENOSPC) {
		t.Errorf("on a full disk, an append gave %v and the fault is %v", err, r.LogFault())
	}
	disk.full = false
	must(t, r.entries.StoreLogs([]*raft.Log{{Index: 1}}))
	must(t, r.LogFault())
}
