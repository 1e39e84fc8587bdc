package guard

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/hengedb/henge/node/password"
	"github.com/hengedb/henge/query/problem"
)

const adminUser = "admin"

var errWrongLogin = problem.New(problem.Unauthorized, "the user name or the password is wrong")

// logins checks HTTP Basic credentials. Hashing is slow on purpose, so the
// password that last matched is remembered, as a salted digest.
type logins struct {
	storedHash func() string
	salt       string
	accepted   atomic.Pointer[[sha256.Size]byte]
	// hashing admits one check at a time, so that wrong passwords cannot take every core.
	hashing chan struct{}
}

func newLogins(storedHash func() string) *logins {
	return &logins{storedHash: storedHash, salt: rand.Text(), hashing: make(chan struct{}, 1)}
}

func (l *logins) check(r *http.Request) error {
	if path := strings.TrimSuffix(r.URL.EscapedPath(), "/"); path == "/status/health" || path == "/status/ready" {
		return nil
	}
	user, given, ok := r.BasicAuth()
	if !ok {
		return problem.New(problem.Unauthorized,
			"log in with HTTP Basic as %s; unless a password was chosen, it is in the file admin-password in the first node's data directory", adminUser)
	}
	if user != adminUser {
		return errWrongLogin
	}
	stored := l.storedHash()
	if stored == "" {
		return problem.New(problem.Unavailable, "this node cannot check logins until it has caught up with its cluster")
	}
	digest := sha256.Sum256([]byte(l.salt + stored + given))
	if l.remembers(digest) {
		return nil
	}
	select {
	case l.hashing <- struct{}{}:
		defer func() { <-l.hashing }()
	case <-r.Context().Done():
		return r.Context().Err()
	}
	if !l.remembers(digest) && !password.Matches(stored, given) {
		return errWrongLogin
	}
	l.accepted.Store(&digest)
	return nil
}

func (l *logins) remembers(digest [sha256.Size]byte) bool {
	accepted := l.accepted.Load()
	return accepted != nil && subtle.ConstantTimeCompare(accepted[:], digest[:]) == 1
}

// challenge tells the client how to log in, if that is what err asks for.
func challenge(w http.ResponseWriter, err error) {
	if problem.KindOf(err) == problem.Unauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="Henge", charset="UTF-8"`)
	}
}
