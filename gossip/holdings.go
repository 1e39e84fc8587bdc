package gossip

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// SetHoldings records the segment numbers that this node has. It keeps a copy.
func (g *Gossip) SetHoldings(holdings *roaring64.Bitmap) {
	holdings = holdings.Clone()
	holdings.RunOptimize()
	g.update(g.cfg.ID, func(n *node) {
		if n.holdings == nil || !n.holdings.Equals(holdings) {
			// Versions are only compared for equality, so random ones survive restarts.
			n.holdings, n.announced = holdings, rand.Uint64()|1
		}
	})
}

// EncodeHoldings gives this node's holdings in Roaring's portable 64-bit format.
func (g *Gossip) EncodeHoldings() ([]byte, error) {
	holdings := g.Status(g.cfg.ID).Holdings
	if holdings == nil {
		return nil, errors.New("the node has not counted its segments yet")
	}
	return holdings.MarshalBinary()
}

func (g *Gossip) holdingsVersion() (version uint64) {
	g.update(g.cfg.ID, func(n *node) { version = n.announced })
	return version
}

// holdingsAnnouncer returns a function that broadcasts the version if it has changed.
func (g *Gossip) holdingsAnnouncer() func() {
	var last uint64
	return func() {
		if version := g.holdingsVersion(); version != last {
			last = version
			_ = g.list.UpdateNode(time.Nanosecond) // queues the broadcast; the error says only that it has not gone yet
		}
	}
}

// fetchHoldings starts to fetch every bitmap that is out of date.
func (g *Gossip) fetchHoldings() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for id, n := range g.nodes {
		if id == g.cfg.ID || !n.alive || n.fetching || n.fetched == n.announced {
			continue
		}
		n.fetching = true
		version := n.announced
		g.workers.Go(func() {
			holdings, err := g.fetch(id)
			g.update(id, func(n *node) {
				n.fetching = false
				if err == nil && n.announced != 0 {
					n.holdings, n.fetched = holdings, version
				}
			})
		})
	}
}

func (g *Gossip) fetch(id string) (*roaring64.Bitmap, error) {
	ctx, cancel := context.WithTimeout(g.closed, fetchTimeout)
	defer cancel()
	encoded, err := g.cfg.FetchHoldings(ctx, id)
	if err != nil {
		return nil, err
	}
	holdings := roaring64.New()
	if err := holdings.UnmarshalBinary(encoded); err != nil {
		return nil, err
	}
	return holdings, holdings.Validate()
}
