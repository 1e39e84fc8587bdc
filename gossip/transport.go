package gossip

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/hashicorp/memberlist"
)

// Network reaches the other nodes of the cluster, and only those, by id.
type Network interface {
	Dial(ctx context.Context, id string) (net.Conn, error)
	// Accept fails only after Close.
	Accept() (net.Conn, error)
	// Close cuts the connections. Packets can still be sent.
	Close() error
	SendPacket(id string, payload []byte) error
	// ReceivePackets returns when the socket is closed, which its owner does.
	ReceivePackets(receive func(payload []byte, from net.Addr))
}

// placeholder is the address that memberlist sees for every node. Nothing is sent to it.
var placeholder = netip.MustParseAddrPort("127.0.0.1:1")

var errNoName = errors.New("gossip reaches nodes only by id")

// transport is a Network as memberlist wants it.
type transport struct {
	g       *Gossip
	packets chan *memberlist.Packet
	streams chan net.Conn
}

var _ memberlist.NodeAwareTransport = (*transport)(nil)

func newTransport(g *Gossip) *transport {
	t := &transport{g: g, packets: make(chan *memberlist.Packet), streams: make(chan net.Conn)}
	go g.cfg.Network.ReceivePackets(func(payload []byte, from net.Addr) {
		select {
		case t.packets <- &memberlist.Packet{Buf: payload, From: from, Timestamp: time.Now()}:
		case <-g.closed.Done():
		}
	})
	go func() {
		for {
			conn, err := g.cfg.Network.Accept()
			if err != nil {
				return
			}
			select {
			case t.streams <- conn:
			case <-g.closed.Done():
				conn.Close()
			}
		}
	}()
	return t
}

func (t *transport) WriteToAddress(payload []byte, to memberlist.Address) (time.Time, error) {
	// A firewall may fail the send itself. Told so, memberlist would give up
	// the probe without trying TCP, and never notice that the node has died.
	_ = t.g.cfg.Network.SendPacket(to.Name, payload)
	return time.Now(), nil
}

func (t *transport) DialAddressTimeout(to memberlist.Address, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.g.closed, timeout)
	defer cancel()
	conn, err := t.g.cfg.Network.Dial(ctx, to.Name)
	if err == nil {
		t.g.update(to.Name, func(n *node) { n.tcpOnly++ })
	}
	return conn, err
}

func (t *transport) FinalAdvertiseAddr(string, int) (net.IP, int, error) {
	return placeholder.Addr().AsSlice(), int(placeholder.Port()), nil
}

func (t *transport) PacketCh() <-chan *memberlist.Packet { return t.packets }
func (t *transport) StreamCh() <-chan net.Conn           { return t.streams }
func (t *transport) Shutdown() error                     { return nil }

func (t *transport) WriteTo([]byte, string) (time.Time, error)           { return time.Time{}, errNoName }
func (t *transport) DialTimeout(string, time.Duration) (net.Conn, error) { return nil, errNoName }
