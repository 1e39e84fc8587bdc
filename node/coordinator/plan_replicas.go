package coordinator

import (
	"cmp"
	"slices"
	"time"

	"github.com/hengedb/henge/raftfsm"
)

// Copy gets a segment's file onto a node, which becomes a holder unless it is one already.
type Copy struct {
	Segment *raftfsm.Segment
	To      string
	From    []string
}

// Drop takes a surplus holder off a segment, once each node in Keep has confirmed its copy.
type Drop struct {
	Segment *raftfsm.Segment
	Node    string
	Keep    []string
}

// serves reports whether a holder is alive and, as far as gossip tells, really has the file.
func (p *planner) serves(id string, g *raftfsm.Segment) bool {
	n := p.nodes[id]
	return n != nil && n.Alive &&
		(n.Holdings == nil || n.Holdings.Contains(g.Number) || p.Now.Sub(time.UnixMilli(g.Published)).Abs() < holdingsLag)
}

func (p *planner) planReplicas() {
	for g := range p.State.Segments() {
		for _, id := range g.Holders {
			if n := p.nodes[id]; n != nil {
				n.bytes += g.Info.Size
			}
		}
	}
	var copiedBytes int64
	var serving, lacking []string
	for g := range p.State.Segments() {
		if len(p.Copies)+len(p.Drops) >= maxRoundActions || copiedBytes >= maxRoundBytes {
			return
		}
		if _, resting := p.Resting[g.Number]; resting {
			continue
		}
		serving, lacking = serving[:0], lacking[:0]
		awaited := 0
		for _, id := range g.Holders {
			switch n := p.nodes[id]; {
			case p.serves(id, g):
				serving = append(serving, id)
			case n != nil && n.Alive:
				lacking = append(lacking, id)
				if p.Refused[id].IsZero() {
					awaited++
				}
			case !p.gone(id, p.DeadAfter):
				awaited++
			}
		}
		if len(serving) == 0 {
			continue
		}
		if len(serving) > p.State.Copies() {
			p.planDrop(g, slices.Clone(serving))
		}
		targets := lacking
		if len(serving)+awaited < p.State.Copies() {
			if n := p.emptiestWithout(g); n != nil {
				n.bytes += g.Info.Size
				targets = append(targets, n.ID)
			}
		}
		for _, id := range targets {
			p.Copies = append(p.Copies, Copy{Segment: g, To: id, From: slices.Clone(serving)})
			copiedBytes += g.Info.Size
		}
	}
}

// emptiestWithout picks a node that has refused a copy only if all have, and then in turn.
func (p *planner) emptiestWithout(g *raftfsm.Segment) *node {
	var best *node
	for _, n := range p.alive {
		if !g.HeldBy(n.ID) && (best == nil || cmp.Or(p.Refused[n.ID].Compare(p.Refused[best.ID]), cmp.Compare(n.bytes, best.bytes)) < 0) {
			best = n
		}
	}
	return best
}

func (p *planner) planDrop(g *raftfsm.Segment, serving []string) {
	slices.SortStableFunc(serving, func(a, b string) int { return cmp.Compare(p.nodes[a].bytes, p.nodes[b].bytes) })
	fullest := serving[len(serving)-1]
	p.nodes[fullest].bytes -= g.Info.Size
	p.Drops = append(p.Drops, Drop{Segment: g, Node: fullest, Keep: serving[:p.State.Copies()]})
}
