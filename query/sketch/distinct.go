// Package sketch holds summaries that estimate from bounded memory and merge.
package sketch

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
)

// Distinct estimates how many distinct hashes it was given. Up to maxCoupons it
// keeps them and is as good as exact; past that it is a HyperLogLog with a
// standard error of 1.15%. The zero value is empty.
type Distinct struct {
	registers *[registerCount]uint8
	coupons   []uint32 // ascending; nil once there are registers
}

const (
	registerBits  = 13
	registerCount = 1 << registerBits
	rankBits      = 6
	maxRank       = 64 - (32 - rankBits) + 1
	maxCoupons    = 512
)

// Coupon is all that a sketch needs of a hash: 26 of its bits, and the rank of
// the first set bit in the rest. It is never 0.
func Coupon(hash uint64) uint32 {
	rank := bits.TrailingZeros64(hash|1<<(maxRank-1)) + 1
	return uint32(hash>>(maxRank-1))<<rankBits | uint32(rank)
}

// AddEach adds coupons[i] to sketches[groups[i]], skipping zeros, and returns the bytes that they grew by.
func AddEach(sketches []Distinct, groups, coupons []uint32) (grown int) {
	groups = groups[:len(coupons)]
	for i, coupon := range coupons {
		d := &sketches[groups[i]]
		if d.registers != nil {
			d.raise(coupon)
		} else if coupon != 0 {
			grown -= d.Size()
			d.add(coupon)
			grown += d.Size()
		}
	}
	return grown
}

func (d *Distinct) raise(coupon uint32) {
	register := &d.registers[coupon>>rankBits%registerCount]
	if rank := uint8(coupon % (1 << rankBits)); rank > *register {
		*register = rank
	}
}

func (d *Distinct) add(coupon uint32) {
	if d.registers != nil {
		d.raise(coupon)
	} else if at, known := slices.BinarySearch(d.coupons, coupon); !known {
		if d.coupons = slices.Insert(d.coupons, at, coupon); len(d.coupons) > maxCoupons {
			d.useRegisters()
		}
	}
}

func (d *Distinct) useRegisters() {
	d.registers = new([registerCount]uint8)
	for _, coupon := range d.coupons {
		d.raise(coupon)
	}
	d.coupons = nil
}

// Size is the memory that the sketch points to, in bytes.
func (d *Distinct) Size() int {
	if d.registers != nil {
		return registerCount
	}
	return 4 * cap(d.coupons)
}

// Append appends the sketch as Merge reads it: its registers, or its coupons, which are always shorter.
func (d *Distinct) Append(dst []byte) []byte {
	if d.registers != nil {
		return append(dst, d.registers[:]...)
	}
	for _, coupon := range d.coupons {
		dst = binary.LittleEndian.AppendUint32(dst, coupon)
	}
	return dst
}

// Merge adds everything that another sketch was given.
func (d *Distinct) Merge(other string) error {
	if len(other) == registerCount {
		if d.registers == nil {
			d.useRegisters()
		}
		for i := range d.registers {
			d.registers[i] = max(d.registers[i], other[i])
		}
		return nil
	}
	if len(other)%4 != 0 || len(other) > 4*maxCoupons {
		return errors.New("a distinct-count sketch has the wrong size")
	}
	for ; other != ""; other = other[4:] {
		d.add(binary.LittleEndian.Uint32([]byte(other[:4])))
	}
	return nil
}

// Estimate uses Ertl's estimator ("New cardinality estimation algorithms for
// HyperLogLog sketches", 2017), which needs no correction tables. Its term for
// full registers is left out: those take more than 2^38 hashes each.
func (d *Distinct) Estimate() float64 {
	if d.registers == nil {
		return float64(len(d.coupons))
	}
	var counts [256]int
	for _, rank := range d.registers {
		counts[rank]++
	}
	sum := 0.0
	for rank := maxRank; rank >= 1; rank-- {
		sum = (sum + float64(counts[rank])) / 2
	}
	sum += registerCount * sigma(float64(counts[0])/registerCount)
	return registerCount * registerCount / (2 * math.Ln2 * sum)
}

func sigma(x float64) float64 {
	sum := x
	for weight := 1.0; x > 1e-20 && x < 1; weight *= 2 {
		x *= x
		sum += x * weight
	}
	return sum
}
