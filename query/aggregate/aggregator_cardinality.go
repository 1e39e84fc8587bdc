package aggregate

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/sketch"
	"github.com/hengedb/henge/segments/vector"
)

// cardinality counts the distinct values of its columns, without null, or by
// row their distinct combinations, with it.
type cardinality struct {
	spec       Spec
	cursor     *cursor.Cursor
	columns    []*cursor.Column
	caches     []vector.EntryCache // of coupons, by column
	sketches   []sketch.Distinct
	sketchSize int

	coupons, groups, repeated []uint32
	rowHashes                 []uint64
}

func bindCardinality(s Spec, c *cursor.Cursor) Accumulator {
	a := &cardinality{spec: s, cursor: c, caches: make([]vector.EntryCache, len(s.Columns))}
	for _, name := range s.Columns {
		a.columns = append(a.columns, c.Bind(name))
	}
	return a
}

func (a *cardinality) Grow(groups int) {
	a.sketches = append(a.sketches, make([]sketch.Distinct, max(0, groups-len(a.sketches)))...)
}

func (a *cardinality) Size() int { return 32*cap(a.sketches) + a.sketchSize }

func (a *cardinality) AddAll(group uint32) {
	a.repeated = repeat(a.repeated, group, a.cursor.Len())
	a.Add(a.repeated)
}

func (a *cardinality) Add(groups []uint32) {
	if a.spec.ByRow {
		a.sketchSize += sketch.AddEach(a.sketches, groups, a.rowCoupons())
		return
	}
	for i, column := range a.columns {
		v, valueGroups := column.Vector(), groups
		if v.MultiValue() {
			a.groups = spread(a.groups, groups, v)
			valueGroups = a.groups
		}
		a.coupons = vector.Sized(a.coupons, len(valueGroups))
		switch {
		case v.Type.Numeric():
			for row := range a.coupons {
				if a.coupons[row] = 0; !v.IsNull(row) {
					a.coupons[row] = sketch.Coupon(hashNumber(v, row))
				}
			}
		case v.Dict.Sorted():
			a.caches[i].Map(a.coupons, v.IDs, v.Dict, entryCoupons)
		default:
			entryCoupons(a.coupons, v.IDs, v.Dict)
		}
		a.sketchSize += sketch.AddEach(a.sketches, valueGroups, a.coupons)
	}
}

func entryCoupons(dst, ids []uint32, d *vector.Dictionary) {
	for i, id := range ids {
		if dst[i] = 0; id != vector.NullID {
			dst[i] = sketch.Coupon(xxh3.HashString(d.Get(id)))
		}
	}
}

// hashNumber gives 5 and 5.0 one hash, since a column's type may differ between segments.
func hashNumber(v *vector.Vector, row int) uint64 {
	if v.Type == vector.Long {
		return mix(uint64(v.Longs[row]))
	}
	if x := v.Doubles[row]; x != float64(vector.Truncate(x)) {
		return mix(^math.Float64bits(x))
	}
	return mix(uint64(vector.Truncate(v.Doubles[row])))
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// rowCoupons hashes whole rows. The order of a row's several values does not count.
func (a *cardinality) rowCoupons() []uint32 {
	a.rowHashes = vector.Sized(a.rowHashes, a.cursor.Len())
	clear(a.rowHashes)
	for _, column := range a.columns {
		v := column.Vector()
		for row := range a.rowHashes {
			var hash uint64
			if !v.Type.Numeric() {
				for _, id := range v.Row(row) {
					if id != vector.NullID {
						hash += xxh3.HashString(v.Dict.Get(id))
					}
				}
			} else if !v.IsNull(row) {
				hash = hashNumber(v, row)
			}
			a.rowHashes[row] = mix(bits.RotateLeft64(a.rowHashes[row], 17) ^ hash)
		}
	}
	a.coupons = vector.Sized(a.coupons, len(a.rowHashes))
	for row, hash := range a.rowHashes {
		a.coupons[row] = sketch.Coupon(hash)
	}
	return a.coupons
}

func (a *cardinality) Merge(groups []uint32, state []*vector.Vector) {
	for i, group := range groups {
		held := &a.sketches[group]
		a.sketchSize -= held.Size()
		if err := held.Merge(state[0].Value(i).Text); err != nil {
			a.cursor.Fail(err)
		}
		a.sketchSize += held.Size()
	}
}

func (a *cardinality) State() []*vector.Vector {
	blobs := vector.New(vector.Blob)
	var buffer []byte
	for group := range a.sketches {
		buffer = a.sketches[group].Append(buffer[:0])
		blobs.AppendString(vector.View(buffer))
	}
	return []*vector.Vector{blobs}
}

func (a *cardinality) Result() *vector.Vector {
	estimates := vector.New(a.spec.ResultType())
	for group := range a.sketches {
		estimate := a.sketches[group].Estimate()
		if a.spec.Round {
			estimate = math.Round(estimate)
		}
		estimates.Append(vector.DoubleValue(estimate))
	}
	return estimates
}
