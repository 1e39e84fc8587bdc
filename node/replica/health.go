package replica

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/node/cluster"
)

// Standing ranks a node as somewhere to send a request; lower is better.
type Standing int

// The standings. Gossip is only a hint, so a silent node is still tried when no other is left.
const (
	Responsive Standing = iota
	Suspect
	Silent
)

// Health adds to gossip what this node's own requests have found, which it learns sooner.
type Health struct {
	nodes func() []cluster.NodeStatus

	mu       sync.Mutex
	failedAt map[string]time.Time
}

// NewHealth takes gossip's view from nodes.
func NewHealth(nodes func() []cluster.NodeStatus) *Health {
	return &Health{nodes: nodes, failedAt: map[string]time.Time{}}
}

// Failed records that a node failed a request, or was slow to answer it.
func (h *Health) Failed(node string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failedAt[node] = time.Now()
}

// Standings ranks every member.
func (h *Health) Standings() map[string]Standing {
	nodes := h.nodes()
	standings := make(map[string]Standing, len(nodes))
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, node := range nodes {
		switch {
		case !node.Alive:
			standings[node.ID] = Silent
		case time.Since(h.failedAt[node.ID]) < suspicionLasts:
			standings[node.ID] = Suspect
		default:
			standings[node.ID] = Responsive
		}
	}
	return standings
}

// bestFirst orders nodes by standing, and otherwise keeps their order.
func (h *Health) bestFirst(nodes []string) []string {
	standings := h.Standings()
	return slices.SortedStableFunc(slices.Values(nodes), func(a, b string) int {
		return cmp.Compare(standings[a], standings[b])
	})
}
