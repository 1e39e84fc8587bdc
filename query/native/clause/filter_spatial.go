package clause

import (
	"github.com/hengedb/henge/query/filter"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
)

// maxCoordinates bounds a polygon's corners, each of which costs time for every point near it.
const maxCoordinates = 100_000

var spatialBounds = Registry[filter.Test]{
	Noun:    "bound",
	Readers: Readers[filter.Test]{"rectangular": rectangularBound, "radius": radiusBound, "polygon": polygonBound},
}

var metresIn = map[string]float64{"meters": 1, "kilometers": 1000, "miles": 1609.344}

func spatialFilter(o *jsonobject.Object) filter.Filter {
	o.Accept("filterTuning")
	return filter.Column{Name: RequiredText(o, "dimension"), Test: spatialBounds.ReadRequired(o, "bound")}
}

func coordinates(o *jsonobject.Object, name string, least int) []float32 {
	if AtLeast(o, "limit", 0) > 0 {
		o.Failf("limit", problem.Unsupported, "a limit on a bound's points is not supported: it would drop rows at random")
	}
	var listed []float64
	o.Require(name)
	if o.Read(name, &listed); len(listed) < least || len(listed) > maxCoordinates {
		o.Failf(name, problem.Invalid, "must have %d to %d numbers", least, maxCoordinates)
	}
	narrowed := make([]float32, len(listed))
	for i, x := range listed {
		narrowed[i] = float32(x)
	}
	return narrowed
}

func coordinatePair(o *jsonobject.Object, first, second string, least int) (a, b []float32) {
	if a, b = coordinates(o, first, least), coordinates(o, second, least); len(a) != len(b) {
		o.Failf(second, problem.Invalid, "must have as many numbers as %s", first)
	}
	return a, b
}

func rectangularBound(o *jsonobject.Object) filter.Test {
	low, high := coordinatePair(o, "minCoords", "maxCoords", 1)
	return filter.Rectangle{Min: low, Max: high}
}

func polygonBound(o *jsonobject.Object) filter.Test {
	x, y := coordinatePair(o, "abscissa", "ordinate", 3)
	return filter.Polygon{X: x, Y: y}
}

func radiusBound(o *jsonobject.Object) filter.Test {
	circle := filter.Circle{Centre: coordinates(o, "coords", 2)}
	o.Require("radius")
	if o.Read("radius", &circle.Radius); circle.Radius < 0 {
		o.Failf("radius", problem.Invalid, "must not be negative")
	}
	circle.Radius = float64(float32(circle.Radius))
	if unit := o.Text("radiusUnit"); unit != "" && unit != "euclidean" {
		if circle.Radius, circle.OnEarth = circle.Radius*metresIn[unit], true; metresIn[unit] == 0 {
			o.Fail(o.Field("radiusUnit").Expected("euclidean, meters, kilometers or miles"))
		}
	}
	return circle
}
