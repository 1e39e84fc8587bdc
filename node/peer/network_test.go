package peer

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hengedb/henge/node/peer/peertest"
	"github.com/hengedb/henge/query/problem"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve starts a node whose route /peer/v1/who names its caller. The id "retired" is retired.
func serve(t *testing.T, id, cluster, secret string) *Network {
	t.Helper()
	port, err := Listen("127.0.0.1:0")
	must(t, err)
	n, err := New(port, Config{
		ID: id, Address: "127.0.0.1:" + port.Number(), Secret: []byte(secret),
		Retired: func(id string) bool { return id == "retired" },
	})
	must(t, err)
	n.SetCluster(cluster)
	n.Handle("POST /peer/v1/who", Answer(func(r *http.Request) (string, error) { return Caller(r), nil }))
	served := make(chan error)
	go func() {
		served <- n.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "public") }))
	}()
	t.Cleanup(func() {
		n.Close(t.Context())
		must(t, <-served)
	})
	return n
}

func pair(t *testing.T, secret string) (a, b *Network) {
	a, b = serve(t, "a", "c", secret), serve(t, "b", "c", secret)
	a.Book().Heard(b.Self())
	return a, b
}

func get(t *testing.T, request *http.Request) (int, string) {
	t.Helper()
	response, err := new(http.Transport).RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(body)
}

func TestOnePortCarriesEverything(t *testing.T) {
	for _, secret := range []string{"", "secret"} {
		a, b := pair(t, secret)
		if who, err := Ask[string](t.Context(), a, "b", "/peer/v1/who", nil); err != nil || who != "a" {
			t.Errorf("a call: %q, %v", who, err)
		}
		if learnt, _ := b.Book().Lookup("a"); learnt != a.Self() {
			t.Errorf("the callee learnt %v", learnt)
		}

		request, err := http.NewRequest(http.MethodGet, "http://"+b.Self().Address+"/druid/v2", nil)
		must(t, err)
		if _, body := get(t, request); body != "public" {
			t.Errorf("a client got %q", body)
		}

		listener := b.Streams("test")
		out, err := a.Streams("test").Dial(t.Context(), "b")
		must(t, err)
		_, err = io.WriteString(out, "raw")
		must(t, errors.Join(err, out.Close()))
		in, err := listener.Accept()
		must(t, err)
		if raw, err := io.ReadAll(in); err != nil || string(raw) != "raw" {
			t.Errorf("a stream: %q, %v", raw, err)
		}
	}
}

func TestPacketsNameTheirNodeAndCluster(t *testing.T) {
	a, b := pair(t, "")
	stranger := serve(t, "s", "other", "")
	stranger.Book().Heard(b.Self())
	a.Book().Heard(Contact{ID: "gone", Address: b.Self().Address})
	received := make(chan string, 3)
	go b.ReceivePackets(func(payload []byte, _ net.Addr) { received <- string(payload) })
	must(t, stranger.SendPacket("b", []byte("other cluster")))
	must(t, a.SendPacket("gone", []byte("other node")))
	must(t, a.SendPacket("b", []byte("right")))
	if got := <-received; got != "right" {
		t.Errorf("received %q", got)
	}
}

func TestMismatchesAreRefusedInWords(t *testing.T) {
	for _, test := range []struct{ id, cluster, secret, theirSecret, expected, want string }{
		{"a", "c", "", "", "gone", "another node, b, answers there"},
		{"a", "other", "", "", "b", "not in this node's cluster"},
		{"a", "", "", "", "b", "not in this node's cluster"},
		{"retired", "c", "", "", "b", "was retired"},
		{"a", "c", "one", "two", "b", "different secret"},
		{"a", "c", "one", "", "b", "it has no secret"},
		{"a", "c", "", "two", "b", "this node has none"},
	} {
		a, b := serve(t, test.id, test.cluster, test.secret), serve(t, "b", "c", test.theirSecret)
		b.Streams("test")
		a.Book().Heard(Contact{ID: test.expected, Address: b.Self().Address})
		_, callErr := Ask[string](t.Context(), a, test.expected, "/peer/v1/who", nil)
		_, dialErr := a.Streams("test").Dial(t.Context(), test.expected)
		for _, err := range []error{callErr, dialErr} {
			if !errors.Is(err, ErrNotDelivered) || problem.KindOf(err) != problem.Unavailable || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		}
	}
}

func TestServerChecksTheCallersKey(t *testing.T) {
	b := serve(t, "b", "c", "secret")
	for _, certificates := range []func(*tls.Config){func(*tls.Config) {}, func(c *tls.Config) { c.Certificates = nil }} {
		a := serve(t, "a", "c", "another")
		a.tls.VerifyConnection = nil // this caller does not mind who answers
		certificates(a.tls)
		if greeting, err := a.Hello(t.Context(), b.Self().Address); err == nil {
			t.Errorf("a caller without the secret was told %v", greeting)
		}
	}
}

func TestBrowsersCannotUsePeerRoutes(t *testing.T) {
	a, b := pair(t, "")
	for name, alter := range map[string]func(*http.Request){
		"another origin": func(r *http.Request) { r.Header.Set("Origin", "http://stranger.test") },
		"another host":   func(r *http.Request) { r.Host = "stranger.test" },
		"no caller":      func(r *http.Request) { r.Header = http.Header{} },
	} {
		request, err := a.newRequest(t.Context(), b.Self(), http.MethodGet, helloPath, nil)
		must(t, err)
		alter(request)
		if status, body := get(t, request); status != http.StatusForbidden {
			t.Errorf("%s: got %d %s", name, status, body)
		}
	}
}

func TestErrorsKeepTheirKindAndSayWhetherDelivered(t *testing.T) {
	a, b := pair(t, "")
	b.Handle("POST /peer/v1/fail", Answer(func(*http.Request) (int, error) { return 0, problem.New(problem.NotFound, "no file %d%%", 7) }))
	b.Handle("POST /peer/v1/crash", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	if _, err := Ask[int](t.Context(), a, "b", "/peer/v1/fail", nil); problem.KindOf(err) != problem.NotFound || err.Error() != "no file 7%" || errors.Is(err, ErrNotDelivered) {
		t.Errorf("a handler's error: %v", err)
	}
	if _, err := Ask[int](t.Context(), a, "b", "/peer/v1/crash", nil); problem.KindOf(err) != problem.Unavailable || errors.Is(err, ErrNotDelivered) {
		t.Errorf("a lost answer: %v", err)
	}
	b.Close(t.Context())
	if _, err := Ask[int](t.Context(), a, "b", "/peer/v1/fail", nil); problem.KindOf(err) != problem.Unavailable || !errors.Is(err, ErrNotDelivered) {
		t.Errorf("a closed port: %v", err)
	}
}

func TestSlowCallIsWaitedFor(t *testing.T) {
	t.Parallel()
	a, b := pair(t, "")
	b.Handle("POST /peer/v1/slow", Answer(func(*http.Request) (int, error) {
		time.Sleep(2*watchAfter + watchTimeout)
		return 1, nil
	}))
	_, err := Ask[int](t.Context(), a, "b", "/peer/v1/slow", nil)
	must(t, err)
}

func TestFrozenPeerEndsTheCallEvenMidAnswer(t *testing.T) {
	t.Parallel()
	a, b := pair(t, "")
	relay := peertest.NewRelay(t)
	relay.Forward(b.Self().Address)
	a.Book().Heard(Contact{ID: "b", Address: relay.Address()})
	b.Handle("GET /peer/v1/endless", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	response, err := a.Call(t.Context(), "b", http.MethodGet, "/peer/v1/endless", nil)
	must(t, err)
	defer response.Body.Close()
	relay.Hold(func(string) bool { return true })
	if _, err := Ask[string](t.Context(), a, "b", "/peer/v1/who", nil); problem.KindOf(err) != problem.Unavailable || errors.Is(err, ErrNotDelivered) {
		t.Errorf("a new call: %v", err)
	}
	if _, err := io.ReadAll(response.Body); problem.KindOf(err) != problem.Unavailable {
		t.Errorf("a running call: %v", err)
	}
}

func TestCancelledCallIsNotTheNodesFault(t *testing.T) {
	a, _ := pair(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Ask[string](ctx, a, "b", "/peer/v1/who", nil); problem.KindOf(err) != problem.Cancelled {
		t.Error(err)
	}
}

func TestBookPrefersTheNewestReport(t *testing.T) {
	book := newBook("self")
	expect := func(want string) {
		t.Helper()
		if got := book.Contacts(); len(got) != 1 || got[0].Address != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	book.Merge(Contact{"a", "recorded", 0}, Contact{"self", "own", 9})
	expect("recorded")
	book.Merge(Contact{"a", "newer", 5}, Contact{"a", "older", 4}, Contact{"a", "recorded", 0})
	expect("newer")
	book.Heard(Contact{"a", "clock set back", 3})
	expect("clock set back")
}
