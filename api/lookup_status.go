package api

import (
	"net/http"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

// No node answers a query without the lookups that were stored before it. So a stored lookup is
// always loaded, and no member has anything to load or drop.

type lookupStatus struct {
	Loaded       bool     `json:"loaded"`
	PendingNodes []string `json:"pendingNodes,omitzero"`
}

func loadedStatus(r *http.Request) lookupStatus {
	if parameterIs(r, "detailed", "true") {
		return lookupStatus{Loaded: true, PendingNodes: []string{}}
	}
	return lookupStatus{Loaded: true}
}

func (t tier) statuses(status lookupStatus) map[string]lookupStatus {
	return mapValues(t, func(*raftfsm.Lookup) lookupStatus { return status })
}

func allStatuses(r *http.Request, state *raftfsm.State) (any, error) {
	return mapValues(tiersOf(state), func(t tier) map[string]lookupStatus { return t.statuses(loadedStatus(r)) }), nil
}

func tierStatuses(r *http.Request, state *raftfsm.State) (any, error) {
	found, err := findTier(r, state)
	return found.statuses(loadedStatus(r)), err
}

func oneStatus(r *http.Request, state *raftfsm.State) (any, error) {
	_, err := findLookup(r, state)
	return loadedStatus(r), err
}

type nodeLookups struct {
	Current any      `json:"current"` // specs or versions, by name
	ToLoad  struct{} `json:"toLoad"`
	ToDrop  []string `json:"toDrop"`
}

// nodeStatuses gives the members of a tier by address.
func nodeStatuses(r *http.Request, state *raftfsm.State, tierName string) map[string]nodeLookups {
	nodes := map[string]nodeLookups{}
	if tierName != raftfsm.DefaultTier {
		return nodes
	}
	served := tiersOf(state)[tierName]
	status := nodeLookups{Current: served.specs()}
	if parameterIs(r, "detailed", "false") {
		status.Current = mapValues(served, func(l *raftfsm.Lookup) string { return l.Version })
	}
	for _, member := range state.Members() {
		nodes[member.Address] = status
	}
	return nodes
}

func allNodeStatuses(r *http.Request, state *raftfsm.State) (any, error) {
	tiers := tiersOf(state)
	if parameterIs(r, "discover", "true") {
		tiers = map[string]tier{raftfsm.DefaultTier: nil}
	}
	all := map[string]map[string]nodeLookups{}
	for name := range tiers {
		all[name] = nodeStatuses(r, state, name)
	}
	return all, nil
}

func tierNodeStatuses(r *http.Request, state *raftfsm.State) (any, error) {
	return nodeStatuses(r, state, r.PathValue("tier")), nil
}

func oneNodeStatus(r *http.Request, state *raftfsm.State) (any, error) {
	if status, found := nodeStatuses(r, state, r.PathValue("tier"))[r.PathValue("address")]; found {
		return status, nil
	}
	return nil, problem.New(problem.NotFound, "the tier %q has no node at %q", r.PathValue("tier"), r.PathValue("address"))
}
