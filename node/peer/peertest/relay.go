// Package peertest helps tests to break the network between nodes.
package peertest

import (
	"io"
	"net"
	"regexp"
	"sync"
	"testing"
	"time"
)

// Relay is a loopback address that forwards TCP to another and drops all UDP.
// A node that advertises it can be cut off.
type Relay struct {
	listener net.Listener

	mu      sync.Mutex
	changed *sync.Cond
	target  string
	holds   func(caller string) bool
}

// NewRelay starts a relay that hangs up on every caller until Forward.
func NewRelay(t testing.TB) *Relay {
	t.Helper()
	listener, sink := listen(t)
	r := &Relay{listener: listener}
	r.changed = sync.NewCond(&r.mu)
	t.Cleanup(func() {
		listener.Close()
		sink.Close()
		r.Hold(nil)
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go r.relay(conn)
		}
	}()
	return r
}

// FreeAddress gives a loopback address that is free for TCP and UDP.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, sink := listen(t)
	defer listener.Close()
	defer sink.Close()
	return listener.Addr().String()
}

// handedOut keeps one test from getting the address of another's stopped node,
// where that node's cluster would call it.
var handedOut sync.Map

func listen(t testing.TB) (net.Listener, net.PacketConn) {
	t.Helper()
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		address := listener.Addr().String()
		if _, used := handedOut.LoadOrStore(address, true); !used {
			if sink, err := net.ListenPacket("udp", address); err == nil {
				return listener, sink
			}
		}
		listener.Close()
	}
}

// Address is where the relay listens.
func (r *Relay) Address() string { return r.listener.Addr().String() }

// Forward sends new connections to target.
func (r *Relay) Forward(target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.target = target
}

// Hold stalls the connections of the callers, by node id, that holds picks, as a
// frozen process or a cut cable would. Nil lets everything flow again.
func (r *Relay) Hold(holds func(caller string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holds = holds
	r.changed.Broadcast()
}

var callerHeader = regexp.MustCompile(`\r\nHenge-From: (\w+)`)

func (r *Relay) relay(in net.Conn) {
	defer in.Close()
	r.mu.Lock()
	target := r.target
	r.mu.Unlock()
	first := make([]byte, 4096)
	size, err := in.Read(first)
	if err != nil || target == "" {
		return
	}
	var caller string
	if match := callerHeader.FindSubmatch(first[:size]); match != nil {
		caller = string(match[1])
	}
	out, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer out.Close()
	// A copy that fails ends the connection, and that is all a relay can do about it.
	go func() {
		defer in.Close()
		_, _ = io.Copy(heldWriter{r, caller, in}, out)
	}()
	onward := heldWriter{r, caller, out}
	if _, err := onward.Write(first[:size]); err == nil {
		_, _ = io.Copy(onward, in)
	}
}

type heldWriter struct {
	relay  *Relay
	caller string
	to     io.Writer
}

func (w heldWriter) Write(p []byte) (int, error) {
	w.relay.mu.Lock()
	for w.relay.holds != nil && w.relay.holds(w.caller) {
		w.relay.changed.Wait()
	}
	w.relay.mu.Unlock()
	return w.to.Write(p)
}

// Eventually waits, generously, for something that happens in the background.
func Eventually(t testing.TB, goal string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !reached(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", goal)
		}
	}
}
