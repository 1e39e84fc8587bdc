package api

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hengedb/henge/api/reply"
	"github.com/hengedb/henge/node/lookups"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

func (s server) lookupRoutes() map[string]methods {
	const root, introspect = "/druid/coordinator/v1/lookups", "/druid/v1/lookups/introspect/{name}"
	return map[string]methods{
		root + "/config":                      {"GET": s.view(lookupTiers), "POST": s.putLookups},
		root + "/config/all":                  {"GET": s.view(allLookups)},
		root + "/config/{tier}":               {"GET": s.view(tierLookups), "DELETE": s.deleteLookups},
		root + "/config/{tier}/{name}":        {"GET": s.view(oneLookup(specOf)), "POST": s.putLookup, "DELETE": s.deleteLookups},
		root + "/status":                      {"GET": s.view(allStatuses)},
		root + "/status/{tier}":               {"GET": s.view(tierStatuses)},
		root + "/status/{tier}/{name}":        {"GET": s.view(oneStatus)},
		root + "/nodeStatus":                  {"GET": s.view(allNodeStatuses)},
		root + "/nodeStatus/{tier}":           {"GET": s.view(tierNodeStatuses)},
		root + "/nodeStatus/{tier}/{address}": {"GET": s.view(oneNodeStatus)},
		"/druid/listen/v1/lookups":            {"GET": s.view(servedLookups)},
		"/druid/listen/v1/lookups/{name}":     {"GET": s.view(oneLookup(specOf))},
		introspect:                            {"GET": s.view(oneLookup(entriesOf))},
		introspect + "/keys":                  {"GET": s.view(oneLookup(keysOf))},
		introspect + "/values":                {"GET": s.view(oneLookup(valuesOf))},
	}
}

func (s server) putLookups(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(w, r, "an update of lookups", lookups.MaxBodyBytes)
	if err == nil {
		err = s.node.Lookups().PutAll(r.Context(), body)
	}
	if err == nil {
		reply.Bytes(w, http.StatusAccepted, body)
	}
	return err
}

func (s server) putLookup(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(w, r, "a lookup", lookups.MaxBodyBytes)
	if err != nil {
		return err
	}
	return accept(w, s.node.Lookups().Put(r.Context(), r.PathValue("tier"), r.PathValue("name"), body))
}

func (s server) deleteLookups(w http.ResponseWriter, r *http.Request) error {
	return accept(w, s.node.Lookups().Delete(r.Context(), r.PathValue("tier"), r.PathValue("name")))
}

func accept(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusAccepted)
	}
	return err
}

// tier is lookups by name.
type tier map[string]*raftfsm.Lookup

func tiersOf(state *raftfsm.State) map[string]tier {
	tiers := map[string]tier{}
	for _, l := range state.Lookups() {
		if tiers[l.Tier] == nil {
			tiers[l.Tier] = tier{}
		}
		tiers[l.Tier][l.Name] = l
	}
	return tiers
}

func findTier(r *http.Request, state *raftfsm.State) (tier, error) {
	if found := tiersOf(state)[r.PathValue("tier")]; found != nil {
		return found, nil
	}
	return nil, problem.New(problem.NotFound, "the tier %q has no lookups", r.PathValue("tier"))
}

// findLookup looks in the default tier if the route names none.
func findLookup(r *http.Request, state *raftfsm.State) (*raftfsm.Lookup, error) {
	tier := cmp.Or(r.PathValue("tier"), raftfsm.DefaultTier)
	if found, stored := state.Lookup(tier, r.PathValue("name")); stored {
		return found, nil
	}
	return nil, problem.New(problem.NotFound, "the tier %q has no lookup %q", tier, r.PathValue("name"))
}

func lookupTiers(r *http.Request, state *raftfsm.State) (any, error) {
	tiers := tiersOf(state)
	if parameterIs(r, "discover", "true") {
		tiers[raftfsm.DefaultTier] = nil
	}
	return slices.Sorted(maps.Keys(tiers)), nil
}

func allLookups(_ *http.Request, state *raftfsm.State) (any, error) {
	return mapValues(tiersOf(state), tier.specs), nil
}

func tierLookups(r *http.Request, state *raftfsm.State) (any, error) {
	found, err := findTier(r, state)
	if parameterIs(r, "detailed", "true") {
		return found.specs(), err
	}
	return slices.Sorted(maps.Keys(found)), err
}

func servedLookups(_ *http.Request, state *raftfsm.State) (any, error) {
	return tiersOf(state)[raftfsm.DefaultTier].specs(), nil
}

func oneLookup[T any](show func(*raftfsm.Lookup) T) view {
	return func(r *http.Request, state *raftfsm.State) (any, error) {
		found, err := findLookup(r, state)
		if err != nil {
			return nil, err
		}
		return show(found), nil
	}
}

type lookupSpec struct {
	Version string `json:"version"`
	Factory struct {
		Type     string        `json:"type"`
		Map      lookupEntries `json:"map"`
		OneToOne bool          `json:"isOneToOne,omitzero"`
	} `json:"lookupExtractorFactory"`
}

func specOf(l *raftfsm.Lookup) (spec lookupSpec) {
	spec.Version, spec.Factory.Type, spec.Factory.Map, spec.Factory.OneToOne = l.Version, "map", entriesOf(l), l.OneToOne
	return spec
}

func (t tier) specs() map[string]lookupSpec { return mapValues(t, specOf) }

// lookupEntries is written as an object, in the order that it was given.
type lookupEntries struct{ raftfsm.LookupEntries }

func (e lookupEntries) MarshalJSONTo(out *jsontext.Encoder) error {
	err := out.WriteToken(jsontext.BeginObject)
	for key, value := range e.All() {
		err = cmp.Or(err, out.WriteToken(jsontext.String(key)), out.WriteToken(jsontext.String(value)))
	}
	return cmp.Or(err, out.WriteToken(jsontext.EndObject))
}

func entriesOf(l *raftfsm.Lookup) lookupEntries { return lookupEntries{l.Entries} }

func keysOf(l *raftfsm.Lookup) (keys []string) {
	for key := range l.Entries.All() {
		keys = append(keys, key)
	}
	return keys
}

func valuesOf(l *raftfsm.Lookup) (values []string) {
	for _, value := range l.Entries.All() {
		values = append(values, value)
	}
	return values
}

func mapValues[From, To any](in map[string]From, convert func(From) To) map[string]To {
	out := make(map[string]To, len(in))
	for key, value := range in {
		out[key] = convert(value)
	}
	return out
}
