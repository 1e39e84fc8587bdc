package node

import (
	"fmt"

	"github.com/hengedb/henge/node/cluster"
)

// Overview is the cluster as one node sees it, without asking any other.
type Overview struct {
	// Leader is empty if none is known.
	Leader string
	Nodes  []cluster.NodeStatus
	// Segments counts the live ones, and UnderReplicated those with too few live holders.
	Segments, UnderReplicated int
	// Warnings say in words what an operator should put right.
	Warnings []string
}

// Overview describes the cluster.
func (n *Node) Overview() Overview {
	state := n.cluster.State()
	o := Overview{Leader: n.cluster.Leader(), Nodes: n.cluster.Nodes(), Segments: state.SegmentCount(), Warnings: n.cluster.Warnings()}
	alive := map[string]bool{}
	for _, status := range o.Nodes {
		alive[status.ID] = status.Alive
	}
	unreachable := 0
	for g := range state.Segments() {
		holders := 0
		for _, id := range g.Holders {
			if alive[id] {
				holders++
			}
		}
		if holders < state.Copies() {
			o.UnderReplicated++
		}
		if holders == 0 {
			unreachable++
		}
	}
	if unreachable > 0 {
		o.Warnings = append(o.Warnings, fmt.Sprintf("%d segments are only on nodes that are not answering, so queries that need them fail", unreachable))
	}
	return o
}
