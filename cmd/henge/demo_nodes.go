package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	// demoStartTimeout is many times what a busy laptop needs to form the cluster.
	demoStartTimeout = time.Minute
	// demoStopTimeout lets a node finish its own shutdown before it is killed.
	demoStopTimeout = 2 * shutdownTimeout
)

// demoNodeCommand is serve, tied to the demo's life. Its standard input is a pipe from the
// demo, which the kernel closes however the demo ends.
type demoNodeCommand struct {
	serveCommand
	Discard string `help:"The demo's temporary directory, to delete if the demo has gone."`
}

var errDemoGone = errors.New("the demo has gone")

// Run serves until ctx or the demo ends.
func (d *demoNodeCommand) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // A broken pipe means the same as a closed one.
		cancel(errDemoGone)
	}()
	err := d.serveCommand.Run(ctx)
	if d.Discard != "" && errors.Is(context.Cause(ctx), errDemoGone) {
		// Each node does this, so the last to stop leaves nothing.
		err = errors.Join(err, os.RemoveAll(d.Discard))
	}
	return err
}

// freeAddresses gives loopback addresses with ports in a row, or says which is taken.
func freeAddresses(firstPort, count int) ([]string, error) {
	var addresses []string
	for port := firstPort; port < firstPort+count; port++ {
		address := net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
		if err := tryListening(address); err != nil {
			return nil, fmt.Errorf("the demo needs ports %d to %d, and %d is not free; choose others with --port (%w)", firstPort, firstPort+count-1, port, err)
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

func tryListening(address string) error {
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", address)
	if err != nil {
		return err
	}
	return udp.Close()
}

// demoNode is one child process.
type demoNode struct {
	name, address, logPath string
	process                *exec.Cmd
	exited                 chan struct{}
}

// demoNodes is the demo's cluster.
type demoNodes struct {
	all []*demoNode
	// exits gets each node once, when its process has ended.
	exits     chan *demoNode
	terminate context.CancelFunc
}

func startDemoNodes(addresses []string, dir string, temporary bool) (*demoNodes, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	ctx, terminate := context.WithCancel(context.Background())
	nodes := &demoNodes{exits: make(chan *demoNode, len(addresses)), terminate: terminate}
	for i, address := range addresses {
		name := fmt.Sprint("node", i+1)
		data := filepath.Join(dir, name)
		args := []string{"demo-node", "--data=" + data, "--listen=" + address, "--join=" + strings.Join(addresses, ",")}
		if temporary {
			args = append(args, "--discard="+dir)
		}
		n := &demoNode{name: name, address: address, logPath: data + ".log", process: exec.CommandContext(ctx, binary, args...)}
		if err := n.start(nodes.exits); err != nil {
			nodes.stop()
			return nil, fmt.Errorf("starting %s: %w", name, err)
		}
		nodes.all = append(nodes.all, n)
	}
	return nodes, nil
}

func (n *demoNode) start(exits chan<- *demoNode) error {
	log, err := os.OpenFile(n.logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	n.process.Stdout, n.process.Stderr = log, log
	// Settings for the user's own node, such as its secret, would not suit these.
	n.process.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "HENGE_") })
	// In a group of its own a node misses Ctrl-C, so the demo's SIGTERM is its first signal.
	n.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	n.process.Cancel = func() error { return n.process.Process.Signal(syscall.SIGTERM) }
	n.process.WaitDelay = demoStopTimeout
	if _, err := n.process.StdinPipe(); err != nil {
		return err
	}
	if err := n.process.Start(); err != nil {
		return err
	}
	n.exited = make(chan struct{})
	go func() {
		_ = n.process.Wait() // ProcessState says how it ended.
		close(n.exited)
		exits <- n
	}()
	return nil
}

// stop returns once every process has ended.
func (nodes *demoNodes) stop() {
	nodes.terminate()
	for _, n := range nodes.all {
		<-n.exited
	}
}

func (nodes *demoNodes) addresses() []string {
	var addresses []string
	for _, n := range nodes.all {
		addresses = append(addresses, n.address)
	}
	return addresses
}

// running gives the addresses of the nodes that have not ended.
func (nodes *demoNodes) running() []string {
	var addresses []string
	for _, n := range nodes.all {
		select {
		case <-n.exited:
		default:
			addresses = append(addresses, n.address)
		}
	}
	return addresses
}

// awaitCluster waits until the cluster can lose any one node.
func (nodes *demoNodes) awaitCluster(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, demoStartTimeout)
	defer cancel()
	for _, n := range nodes.all {
		for !n.seesVoters(ctx, len(nodes.all)) {
			select {
			case <-time.After(demoRetryPause):
			case failed := <-nodes.exits:
				return fmt.Errorf("%s did not start: %s", failed.name, failed.lastWords())
			case <-ctx.Done():
				return fmt.Errorf("the nodes did not form a cluster; %s last said: %s", n.name, n.lastWords())
			}
		}
	}
	return nil
}

func (n *demoNode) seesVoters(ctx context.Context, want int) bool {
	if _, err := (demoRequest{method: http.MethodGet, path: "/status/ready"}).send(ctx, n.address); err != nil {
		return false
	}
	var overview struct {
		Nodes []struct {
			Alive bool `json:"alive"`
			Voter bool `json:"voter"`
		} `json:"nodes"`
	}
	body, err := demoRequest{method: http.MethodGet, path: "/v1/cluster"}.send(ctx, n.address)
	if err != nil || json.Unmarshal(body, &overview) != nil {
		return false
	}
	voters := 0
	for _, member := range overview.Nodes {
		if member.Alive && member.Voter {
			voters++
		}
	}
	return voters >= want
}

// lastWords is the last line of the node's log.
func (n *demoNode) lastWords() string {
	log, err := os.ReadFile(n.logPath)
	if err != nil {
		return err.Error()
	}
	text := strings.TrimSpace(string(log))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
