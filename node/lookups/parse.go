package lookups

import (
	"unicode/utf8"

	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

// update is some lookups, with their entries end to end.
type update struct {
	lookups []raftfsm.PutLookup
	entries []byte
}

// readTiers reads {tier: {name: spec}}.
func (u *update) readTiers(tiers *jsonobject.Object) {
	for tier, value := range tiers.Members() {
		named := value.Object()
		for name, value := range named.Members() {
			spec := value.Object()
			u.readSpec(tier, name, spec)
			named.Fail(spec.Finish())
		}
		tiers.Fail(named.Err())
	}
}

func (u *update) readSpec(tier, name string, spec *jsonobject.Object) {
	spec.Require("version", "lookupExtractorFactory")
	label := raftfsm.LookupLabel{Tier: tier, Name: name, Version: spec.Text("version")}
	spec.Fail(checkLabel(label))

	factory := spec.Field("lookupExtractorFactory").Object()
	factory.Require("type")
	if kind := factory.Text("type"); kind != "map" {
		factory.Failf("type", problem.Unsupported, `lookups of type %s are not supported; send the entries as a lookup of type "map"`, jsonobject.Quote(kind))
	}
	factory.Require("map")
	factory.Accept("injective")
	label.OneToOne = factory.Bool("isOneToOne", false)

	start, entries := len(u.entries), factory.Field("map").Object()
	for key, value := range entries.Members() {
		// A key whose value is null is looked up just as an absent one is.
		if value.Kind() != 'n' {
			text, err := value.Text()
			entries.Fail(err)
			u.entries = raftfsm.AppendLookupText(raftfsm.AppendLookupText(u.entries, key), text)
		}
	}
	factory.Fail(entries.Err())
	spec.Fail(factory.Finish())
	u.lookups = append(u.lookups, raftfsm.PutLookup{LookupLabel: label, Size: len(u.entries) - start})
}

func checkLabel(label raftfsm.LookupLabel) error {
	switch {
	case label.Tier == "" || label.Name == "":
		return problem.New(problem.Invalid, "a lookup's tier and name must not be empty")
	case label.Tier == "all":
		return problem.New(problem.Invalid, `a tier cannot be called "all", which is the route that lists every tier`)
	case max(len(label.Tier), len(label.Name), len(label.Version)) > maxNameBytes:
		return problem.New(problem.Invalid, "a lookup's tier, name and version may each have at most %d bytes", maxNameBytes)
	case !utf8.ValidString(label.Tier) || !utf8.ValidString(label.Name):
		return problem.New(problem.Invalid, "a lookup's tier and name must be UTF-8")
	}
	return nil
}
