package broker

import (
	"context"

	"github.com/hengedb/henge/query/exec"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/raftfsm"
)

// lookupsLacking is the kind of error by which a holder asks for a request to be sent again with
// its lookups: they have been replaced since the query began, or the holder is far behind.
const lookupsLacking problem.Kind = "lookupsLacking"

// sentLookups are the entries of a request's lookups, by name.
type sentLookups map[string]map[string]string

func lookupsToSend(ctx context.Context, r *exec.Request) sentLookups {
	sent := sentLookups{}
	for _, wanted := range r.Lookups {
		sent[wanted.Name] = scope.Of(ctx).Lookup(wanted.Name).Entries
	}
	return sent
}

// partScope is the scope for another node's request: its versions of the lookups, and this
// node's own rule for JavaScript.
func (b *Broker) partScope(ctx context.Context, r *exec.Request, sent sentLookups) (scope.Scope, error) {
	held := make(map[string]*scope.Lookup, len(r.Lookups))
	for _, wanted := range r.Lookups {
		if entries, found := sent[wanted.Name]; found {
			held[wanted.Name] = &scope.Lookup{Version: wanted.Version, Entries: entries}
		} else if held[wanted.Name] = b.awaitLookup(ctx, wanted); held[wanted.Name] == nil {
			return scope.Scope{}, problem.New(lookupsLacking, "a node lacks version %d of the lookup %q", wanted.Version, wanted.Name)
		}
	}
	return scope.Scope{JavaScript: b.JavaScript, Lookups: func(name string) *scope.Lookup { return held[name] }}, nil
}

func (b *Broker) awaitLookup(ctx context.Context, wanted exec.LookupVersion) *scope.Lookup {
	ctx, cancel := context.WithTimeout(ctx, lookupPatience)
	defer cancel()
	if state, err := b.cluster.Await(ctx, wanted.Version); err == nil {
		if stored, found := state.Lookup(raftfsm.DefaultTier, wanted.Name); found && stored.Index == wanted.Version {
			return stored.Table()
		}
	}
	return nil
}
