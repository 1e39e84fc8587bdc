package filter

import (
	"math"

	"github.com/hengedb/henge/segments/encoding"
)

// The spatial tests pass the values that are coordinates, such as "52.5,13.4",
// in a region or on its edge. As in Druid, coordinates have 32 bits.
type (
	// Rectangle has corners with the same number of coordinates, at least one.
	Rectangle struct{ Min, Max []float32 }

	// Circle has a centre with at least two coordinates.
	Circle struct {
		Centre []float32
		Radius float64
		// OnEarth takes coordinates as latitude and longitude, and Radius as metres.
		OnEarth bool
	}

	// Polygon has at least three corners.
	Polygon struct{ X, Y []float32 }
)

// spatial makes the predicate of a region. Near must hold for any box around a point of the region.
func spatial(coordinates int, near func(encoding.Box) bool, contains func(point []float32) bool) (*predicate, error) {
	var point []float32
	return &predicate{near: near, text: func(s string) (valid bool) {
		point, valid = encoding.ParsePoint(point[:0], s)
		return valid && len(point) >= coordinates && near(encoding.BoxOf(point)) && contains(point)
	}}, nil
}

// locate is testAll for a spatial predicate, on a column with a spatial index.
func (n *columnNode) locate() {
	stored := n.column.Stored()
	points, err := stored.Points()
	if err != nil {
		n.cursor.Fail(err)
	}
	if n.turnTo(stored.Dictionary()); points == nil || n.entries.found {
		return
	}
	for _, id := range points.Search(n.near) {
		if n.text(stored.Dictionary().Get(id)) {
			n.entries.ranges = appendID(n.entries.ranges, id)
		}
	}
	n.entries.found = true
}

func (t Rectangle) compile() (*predicate, error) {
	box := encoding.Box{MinX: t.Min[0], MaxX: t.Max[0], MinY: -math.MaxFloat32, MaxY: math.MaxFloat32}
	if len(t.Min) > 1 {
		box.MinY, box.MaxY = t.Min[1], t.Max[1]
	}
	return spatial(len(t.Min), box.Overlaps, func(point []float32) bool {
		for i := range t.Min {
			if point[i] < t.Min[i] || point[i] > t.Max[i] {
				return false
			}
		}
		return true
	})
}

// gap is the distance from x to [low, high].
func gap(x, low, high float32) float64 { return float64(max(low-x, x-high, 0)) }

func (t Circle) compile() (*predicate, error) {
	if t.OnEarth {
		return t.compileOnEarth()
	}
	near := func(box encoding.Box) bool {
		return max(gap(t.Centre[0], box.MinX, box.MaxX), gap(t.Centre[1], box.MinY, box.MaxY)) <= t.Radius
	}
	return spatial(len(t.Centre), near, func(point []float32) bool {
		squares := 0.0
		for i, centre := range t.Centre {
			squares += math.Pow(float64(point[i]-centre), 2)
		}
		return squares <= t.Radius*t.Radius
	})
}

func (t Circle) compileOnEarth() (*predicate, error) {
	const earthRadius, degree, slack = 6_371_000, math.Pi / 180, 1e-4
	angle, latitude, longitude := t.Radius/earthRadius, float64(t.Centre[0])*degree, float64(t.Centre[1])
	reach := 180.0 // of longitude, which is all of it if the circle holds a pole
	if angle+math.Abs(latitude) < math.Pi/2 {
		reach = math.Asin(math.Sin(angle)/math.Cos(latitude)) / degree
	}
	near := func(box encoding.Box) bool {
		middle, half := (float64(box.MinY)+float64(box.MaxY))/2, (float64(box.MaxY)-float64(box.MinY))/2
		return gap(t.Centre[0], box.MinX, box.MaxX) <= angle/degree+slack &&
			math.Abs(math.Remainder(middle-longitude, 360))-half <= reach+slack
	}
	haversine := func(x float64) float64 { return math.Pow(math.Sin(x/2), 2) }
	return spatial(2, near, func(point []float32) bool {
		other := float64(point[0]) * degree
		h := haversine(other-latitude) + math.Cos(latitude)*math.Cos(other)*haversine((float64(point[1])-longitude)*degree)
		return 2*math.Asin(math.Sqrt(min(max(h, 0), 1))) <= angle
	})
}

func (t Polygon) compile() (*predicate, error) {
	box := encoding.BoxOf([]float32{t.X[0], t.Y[0]})
	for i := range t.X {
		box = box.Union(encoding.BoxOf([]float32{t.X[i], t.Y[i]}))
	}
	return spatial(2, box.Overlaps, func(point []float32) (inside bool) {
		// With the point as the origin, count the edges that cross the positive x axis.
		corner := func(i int) (x, y float64) {
			return float64(t.X[i]) - float64(point[0]), float64(t.Y[i]) - float64(point[1])
		}
		for i := range t.X {
			ax, ay := corner(i)
			bx, by := corner((i + 1) % len(t.X))
			cross := float64(ax*by) - float64(ay*bx) // the conversions forbid fusing, so zero means zero
			if cross == 0 && ax*bx <= 0 && ay*by <= 0 {
				return true
			}
			if (ay > 0) != (by > 0) && (cross > 0) == (by > ay) {
				inside = !inside
			}
		}
		return inside
	})
}
