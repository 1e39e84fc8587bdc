package peer

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/hengedb/henge/query/problem"
)

var (
	errSilent         = errors.New("it has stopped answering")
	errUnknownAddress = undelivered{errors.New("its address is not known")}
)

// Call sends one request to a node, and never repeats one that may have arrived
// unless it is a GET. An answer written by WriteError comes back as that error;
// failing to get an answer is problem.Unavailable. The call lasts as long as the
// node stays responsive. The caller closes the body.
func (n *Network) Call(ctx context.Context, id, method, path string, body io.Reader) (*http.Response, error) {
	to, known := n.locate(id)
	if !known {
		return nil, unreachable(to, errUnknownAddress)
	}
	watched, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(watchAfter, func() { n.watch(watched, to, cancel) })
	finish := func() {
		timer.Stop()
		cancel(nil)
	}
	request, err := n.newRequest(watched, to, method, path, body)
	if err != nil {
		finish()
		return nil, err
	}
	response, err := n.roundTrip(request)
	if err != nil {
		finish()
		if _, answered := errors.AsType[*problem.Error](err); answered || ctx.Err() != nil {
			return nil, err
		}
		return nil, unreachable(to, err)
	}
	response.Body = &watchedBody{ReadCloser: response.Body, call: ctx, from: to, finish: finish}
	return response, nil
}

// Ask posts a body to a node, as Call does, and reads the answer of WriteJSON.
func Ask[Message any](ctx context.Context, n *Network, id, path string, body []byte) (Message, error) {
	var answer Message
	response, err := n.Call(ctx, id, http.MethodPost, path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if err := ReadJSON(response.Body, &answer); err != nil {
		return answer, problem.New(problem.Unavailable, "node %s: %w", id, err)
	}
	return answer, nil
}

// Ping reports whether a node answers at the address in the book.
func (n *Network) Ping(ctx context.Context, id string) error {
	to, known := n.locate(id)
	if !known {
		return unreachable(to, errUnknownAddress)
	}
	return n.ping(ctx, to)
}

func (n *Network) ping(ctx context.Context, to Contact) error {
	ctx, cancel := context.WithTimeout(ctx, watchTimeout)
	defer cancel()
	request, err := n.newRequest(ctx, to, http.MethodGet, pingPath, nil)
	if err != nil {
		return err
	}
	response, err := n.roundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// watch cancels a running call if its node stops answering. Calls share checks.
func (n *Network) watch(call context.Context, to Contact, cancel context.CancelCauseFunc) {
	for call.Err() == nil {
		_, err, _ := n.checks.Do(to.ID+"@"+to.Address, func() (any, error) { return nil, n.ping(n.closed, to) })
		if err != nil {
			cancel(errSilent)
		}
		select {
		case <-call.Done():
		case <-time.After(watchAfter):
		}
	}
}

type watchedBody struct {
	io.ReadCloser
	call   context.Context
	from   Contact
	finish func()
}

func (b *watchedBody) Read(p []byte) (int, error) {
	size, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) && b.call.Err() == nil {
		err = unreachable(b.from, err)
	}
	return size, err
}

func (b *watchedBody) Close() error {
	defer b.finish()
	return b.ReadCloser.Close()
}

func (n *Network) locate(id string) (Contact, bool) {
	if id == n.self.ID {
		return n.self, true
	}
	contact, known := n.book.Lookup(id)
	contact.ID = id
	return contact, known
}

func unreachable(to Contact, cause error) error {
	return problem.New(problem.Unavailable, "cannot reach node %s at %q: %w", to.ID, to.Address, cause)
}

func (n *Network) newRequest(ctx context.Context, to Contact, method, path string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+peerHost+path, body)
	if err != nil {
		return nil, err
	}
	request.URL.Host = to.Address
	request.Header = http.Header{
		headerCluster: {n.Cluster()},
		headerTo:      {to.ID},
		headerFrom:    {n.self.ID},
		headerAddress: {n.self.Address},
		headerStarted: {strconv.FormatInt(n.self.Started, 10)},
	}
	return request, nil
}

// roundTrip uses the transport directly, so that no redirect or proxy is followed.
func (n *Network) roundTrip(request *http.Request) (*http.Response, error) {
	response, err := n.client.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, readError(response)
	}
	return response, nil
}

func (n *Network) dial(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, undelivered{err}
	}
	n.resolved.Store(address, conn.RemoteAddr().(*net.TCPAddr).AddrPort())
	if n.tls == nil {
		return conn, nil
	}
	secured := tls.Client(conn, n.tls)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
			err = errNoSecret
		} else if !errors.Is(err, errOtherSecret) {
			err = fmt.Errorf("TLS handshake: %w", err)
		}
		return nil, undelivered{err}
	}
	return secured, nil
}
