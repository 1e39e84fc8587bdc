package cluster

import (
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/hengedb/henge/node/peer/peertest"
)

func TestTwoNodesAreWarnedOf(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 2, Config{})
	nodes[1].awaitWarning("only two nodes")
	nodes[0].awaitLog("only two nodes")
	nodes = append(nodes, start(t, Config{Join: []string{nodes[1].Address()}}))
	for _, n := range nodes {
		eventually(t, "nothing is wrong", func() bool { return n.Ready() && len(n.Warnings()) == 0 })
	}
	if count := strings.Count(nodes[0].output.String(), "only two nodes"); count != 1 {
		t.Errorf("the warning was logged %d times", count)
	}
}

func TestJoinerIsToldOfItsWrongAdvertise(t *testing.T) {
	t.Parallel()
	nodes := startCluster(t, 2, Config{})
	through := []string{nodes[1].Address()} // not the leader, so the verdict is forwarded
	nowhere := peertest.NewRelay(t)

	unreachable := start(t, Config{Join: through, Advertise: nowhere.Address()})
	unreachable.awaitWarning("the cluster cannot reach this node at "+nowhere.Address(), "--advertise")
	impostor := start(t, Config{Join: through, Advertise: nodes[1].Address()})
	impostor.awaitWarning("the cluster reaches another node, "+nodes[1].ID(), "--advertise")
	impostor.awaitLog("reaches another node")
	if members := nodes[0].Nodes(); len(members) != 2 || nodes[0].State().Retired(nodes[1].ID()) {
		t.Fatalf("the members became %v", members)
	}

	unreachable.crash()
	awaitHealthy(t, nodes[0], nodes[1], start(t, Config{DataDir: unreachable.config.DataDir}))
}

func TestFoundersWrongAdvertiseIsReportedOnBothSides(t *testing.T) {
	t.Parallel()
	nowhere := peertest.NewRelay(t)
	founder := start(t, Config{Advertise: nowhere.Address()})
	joiner := start(t, Config{Join: []string{founder.config.Listen}})
	founder.awaitWarning("cannot reach itself at --advertise " + nowhere.Address())
	joiner.awaitWarning("advertises "+nowhere.Address(), "correct its --advertise")
}

func TestBlockedUDPIsReportedAndSurvived(t *testing.T) {
	t.Parallel()
	var nodes []*testNode
	var join []string
	for range 3 {
		relay := peertest.NewRelay(t)
		n := start(t, Config{Advertise: relay.Address(), Join: join})
		relay.Forward(n.config.Listen)
		nodes, join = append(nodes, n), []string{relay.Address()}
	}
	awaitHealthy(t, nodes...)
	nodes[1].SetHoldings(roaring64.BitmapOf(7))
	eventually(t, "holdings travel by TCP", func() bool { return nodes[0].status(nodes[1].ID()).Holdings != nil })
	nodes[0].awaitWarning("UDP", nodes[1].Address())
	awaitHealthy(t, nodes...)
	nodes[2].crash()
	eventually(t, "a death is noticed", func() bool { return !nodes[0].status(nodes[2].ID()).Alive })
}

func TestJoiningAnotherClusterIsReported(t *testing.T) {
	t.Parallel()
	ours, theirs := start(t, Config{}), start(t, Config{})
	awaitHealthy(t, ours)
	awaitHealthy(t, theirs)
	ours.crash()
	ours = start(t, Config{DataDir: ours.config.DataDir, Join: []string{theirs.Address()}})
	ours.awaitWarning("clusters never merge")
	awaitHealthy(t, ours)
	if members := theirs.Nodes(); len(members) != 1 {
		t.Errorf("the other cluster became %v", members)
	}
}
