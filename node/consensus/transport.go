package consensus

import (
	"context"
	"io"
	"net"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"github.com/hengedb/henge/node/peer"
)

// streamLayer dials Raft addresses, which are node ids.
type streamLayer struct{ *peer.Streams }

func (s streamLayer) Dial(address raft.ServerAddress, _ time.Duration) (net.Conn, error) {
	return s.Streams.Dial(context.Background(), string(address))
}

// transport defeats Raft's back-off. Each failure to replicate doubles the
// leader's pause, up to ten seconds, and nothing cuts a pause short, so a node
// that returned would wait that long to catch up. Here a failure is reported
// only once the node is back, and so an outage counts as one.
type transport struct {
	*raft.NetworkTransport
	r       *Raft
	idle    *idler
	started chan struct{} // closed once r.raft is set
}

var _ raft.WithPreVote = transport{}

func newTransport(r *Raft, streams *peer.Streams, entries *watchedLog, logger hclog.Logger) transport {
	t := transport{r: r, idle: &idler{r: r, entries: entries, hold: idleHold}, started: make(chan struct{})}
	t.NetworkTransport = raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream:                  streamLayer{streams},
		Logger:                  logger,
		MaxPool:                 2, // entries and heartbeats
		MaxRPCsInFlight:         1, // a pipeline would bypass AppendEntries
		Timeout:                 rpcTimeout,
		MsgpackUseNewTimeFormat: true,
	})
	return t
}

func (t transport) AppendEntries(id raft.ServerID, address raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse) error {
	if heartbeat := request.PrevLogEntry == 0 && len(request.Entries) == 0; heartbeat {
		return t.NetworkTransport.AppendEntries(id, address, request, response)
	}
	<-t.started
	if t.idle.superseded(id, request) {
		*response = raft.AppendEntriesResponse{Term: request.Term, LastLog: request.PrevLogEntry, Success: true}
		return nil
	}
	err := t.NetworkTransport.AppendEntries(id, address, request, response)
	t.idle.note(id, request, err == nil && response.Success)
	if err != nil {
		t.awaitReturn(string(id), request.Term)
	}
	return err
}

func (t transport) InstallSnapshot(id raft.ServerID, address raft.ServerAddress, request *raft.InstallSnapshotRequest, response *raft.InstallSnapshotResponse, data io.Reader) error {
	err := t.NetworkTransport.InstallSnapshot(id, address, request, response, data)
	if err != nil {
		t.awaitReturn(string(id), request.Term)
	}
	return err
}

// awaitReturn waits until a node answers, or is no longer this one's to replicate to.
func (t transport) awaitReturn(id string, term uint64) {
	<-t.started
	r := t.r
	for r.leadsIn(term) && slices.ContainsFunc(r.Servers(), func(s Server) bool { return s.ID == id }) {
		if r.network.Ping(r.closed, id) == nil || r.pause(r.closed, returnPoll) != nil {
			return
		}
	}
}
