package clause

import (
	"strings"

	"github.com/hengedb/henge/query/aggregate"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/segments/vector"
)

var varianceInputs = map[string]vector.Type{"long": vector.Long, "float": vector.Float, "double": vector.Double, "variance": vector.Blob}

func varianceAggregator(input vector.Type) func(*jsonobject.Object) aggregate.Spec {
	return func(o *jsonobject.Object) aggregate.Spec {
		spec := columnAggregator(o, aggregate.Variance)
		spec.Type, spec.Population = Choice(o, "inputType", varianceInputs, input), ofPopulation(o)
		if spec.Type == vector.Blob {
			spec.Type, spec.Serialised = vector.Double, true
		}
		return spec
	}
}

// ofPopulation takes any other estimator for the sample's, as Druid does.
func ofPopulation(o *jsonobject.Object) bool {
	return strings.EqualFold(o.Text("estimator"), "population")
}
