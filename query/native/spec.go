package native

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/native/clause"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
)

// ParseFilter reads a filter in a spec, where an unknown field is an error.
// Errors call it path. Null and nothing give nil.
func ParseFilter(raw jsontext.Value, path string) (filter.Filter, error) {
	v, err := jsonobject.Parse(raw, path, jsonobject.Strict)
	if err != nil {
		return nil, err
	}
	failures := new(jsonobject.Object)
	f := clause.Filters.Read(failures, v)
	if failures.Err() != nil {
		return nil, failures.Err()
	}
	return f, v.Wrap(filter.Check(scope.Checking(), f))
}

// ParseAggregators reads a list of aggregators in a spec, as ParseFilter reads a filter.
func ParseAggregators(raw jsontext.Value, path string) ([]aggregate.Spec, error) {
	v, err := jsonobject.Parse(raw, path, jsonobject.Strict)
	if err != nil {
		return nil, err
	}
	elements, err := v.Elements()
	if err != nil {
		return nil, err
	}
	var specs []aggregate.Spec
	failures, taken := new(jsonobject.Object), map[string]bool{}
	for _, element := range elements {
		spec := clause.Aggregator(failures, element)
		if failures.Err() != nil {
			return nil, failures.Err()
		}
		if taken[spec.Name] {
			return nil, element.Errorf(problem.Invalid, "the name %s is used twice", jsonobject.Quote(spec.Name))
		}
		specs, taken[spec.Name] = append(specs, spec), true
	}
	return specs, nil
}
