package peer

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
)

// packetHeader starts every UDP packet: the format version, then the cluster and
// the node that it is meant for.
func packetHeader(cluster, to string) []byte { return []byte("\x01" + cluster + "/" + to + "/") }

// SendPacket sends a UDP packet to a node. It never waits for DNS: a host name
// stands for the IP address that the last TCP connection to it found.
func (n *Network) SendPacket(id string, payload []byte) error {
	to, _ := n.locate(id)
	target, err := netip.ParseAddrPort(to.Address)
	if err != nil {
		resolved, known := n.resolved.Load(to.Address)
		if !known {
			return nil // lost, as any packet may be
		}
		target = resolved.(netip.AddrPort)
	}
	_, err = n.port.udp.WriteToUDPAddrPort(append(packetHeader(n.Cluster(), id), payload...), target)
	return err
}

// ReceivePackets hands over each packet meant for this node, until Close.
func (n *Network) ReceivePackets(receive func(payload []byte, from net.Addr)) {
	buffer := make([]byte, maxPacketBytes)
	for {
		size, from, err := n.port.udp.ReadFrom(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if payload, ours := bytes.CutPrefix(buffer[:size], packetHeader(n.Cluster(), n.self.ID)); ours && len(payload) > 0 {
			receive(bytes.Clone(payload), from)
		}
	}
}
