package hll

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/hengedb/henge/query/sketch"
)

// A serialised sketch is little-endian, and starts with
//
//	header's length / 4, version, family, lgK, log2(table's slots), flags, a count or the base, width and mode
//
// A list has its count in byte 6 and then coupons. A set has a 4-byte count and
// then coupons, in a table with free slots unless it is compact. Registers have
//
//	8 running estimate  16, 24 sums of 2^-rank below and from rank 32  32 registers at the base  36 exceptions  40 registers
//
// Registers of 4 bits are relative to the base. Those that do not fit hold 15,
// and follow as exceptions: coupons, again compact or in a table.
const (
	version, family = 1, 7

	emptyFlag, compactFlag, outOfOrderFlag = 4, 8, 16

	listMode, setMode, registerMode = 0, 1, 2

	maxListed = 7
	exception = 15
)

var headerBytes = [...]int{listMode: 8, setMode: 12, registerMode: 40}

func malformed(format string, args ...any) error { return sketch.Malformed("HLL", format, args...) }

func (s *Sketch) mode() byte {
	switch {
	case s.registers != nil:
		return registerMode
	case s.coupons.Len() > maxListed:
		return setMode
	}
	return listMode
}

func (w Width) bytes(lgK uint8) int {
	if w == 6 {
		return 3<<lgK/4 + 1 // so that any register can be read in two bytes
	}
	return int(w) << lgK / 8
}

type header struct {
	lgK, mode uint8
	width     Width
}

func readHeader(data string) (h header, err error) {
	if len(data) < headerBytes[listMode] {
		return h, malformed("it has only %d bytes", len(data))
	}
	h = header{lgK: data[3], mode: data[7] & 3, width: Width(4 + 2*(data[7]>>2&3))}
	switch {
	case data[2] != family:
		err = malformed("its family is %d", data[2])
	case data[1] != version:
		err = malformed("its version is %d", data[1])
	case h.lgK < MinLgK || h.lgK > MaxLgK:
		err = malformed("its lgK is %d", h.lgK)
	case h.mode > registerMode || h.width > 8 || 4*int(data[0]&63) != headerBytes[h.mode] || len(data) < headerBytes[h.mode]:
		err = malformed("its header does not fit its mode")
	}
	return h, err
}

// Read returns a serialised sketch, with its own lgK and width.
func Read(data string) (Sketch, error) {
	h, err := readHeader(data)
	if err != nil {
		return Sketch{}, err
	}
	s := New(int(h.lgK), h.width)
	err = s.Merge(data)
	return s, err
}

// Merge adds a serialised sketch. If that has fewer registers, so has the union.
func (s *Sketch) Merge(data string) error {
	h, err := readHeader(data)
	if err != nil {
		return err
	}
	body := data[headerBytes[h.mode]:]
	switch h.mode {
	case listMode:
		return s.mergeCoupons(body, uint64(data[6]))
	case setMode:
		return s.mergeCoupons(body, tableSlots(data, 8))
	}
	end := h.width.bytes(h.lgK)
	if len(body) < end {
		return malformed("%d bytes are too few for 2^%d registers", len(data), h.lgK)
	}
	s.useRegisters(h.lgK)
	if s.mergeRegisters(body[:end], h.width, data[6]) > maxRank {
		return malformed("a register is out of range")
	}
	if h.width == 4 && sketch.Uint32(data, 36) > 0 {
		return s.mergeCoupons(body[end:], tableSlots(data, 36))
	}
	return nil
}

func tableSlots(data string, countAt int) uint64 {
	count := uint64(sketch.Uint32(data, countAt))
	if data[5]&compactFlag != 0 {
		return count
	}
	return max(count, 1<<min(data[4], 32))
}

func (s *Sketch) mergeCoupons(table string, slots uint64) error {
	if 4*slots > uint64(len(table)) {
		return malformed("%d bytes are too few for %d coupons", len(table), slots)
	}
	for i := range int(slots) {
		s.add(sketch.Uint32(table, 4*i))
	}
	return nil
}

// mergeRegisters returns every bit that some rank had. It does not branch on
// ranks, since which of two sketches has the higher cannot be predicted.
func (s *Sketch) mergeRegisters(packed string, width Width, base uint8) (seen uint8) {
	registers, mask := s.registers, len(s.registers)-1
	raise := func(slot int, rank uint8) {
		registers[slot&mask] = uint8(max(uint32(registers[slot&mask]), uint32(rank)))
		seen |= rank
	}
	switch width {
	case 4: // an exception is at least base+15, so its mark does no harm
		seen = base
		for i := range len(packed) {
			raise(2*i, base+packed[i]&15)
			raise(2*i+1, base+packed[i]>>4)
		}
	case 6:
		for slot := range (len(packed) - 1) * 8 / 6 {
			at := 6 * slot
			raise(slot, uint8((uint(packed[at/8])|uint(packed[at/8+1])<<8)>>(at%8))&maxRank)
		}
	default:
		for slot := range len(packed) {
			raise(slot, packed[slot])
		}
	}
	return seen
}

// Append appends the sketch in compact form.
func (s *Sketch) Append(dst []byte) []byte {
	start, mode := len(dst), s.mode()
	dst = append(dst, byte(headerBytes[mode]/4), version, family, s.lgK, 0, compactFlag, 0, byte(s.width-4)<<1|mode)
	head, count := dst[start:], s.coupons.Len()
	switch mode {
	case registerMode:
		return s.appendRegisters(dst, start)
	case setMode:
		head[4] = max(5, lgSlots(count))
		dst = binary.LittleEndian.AppendUint32(dst, uint32(count))
	default:
		if head[4], head[6] = 3, byte(count); count == 0 {
			head[5] |= emptyFlag
		}
	}
	return appendCoupons(dst, s.coupons.Sorted())
}

// lgSlots sizes the table that a reader makes for so many coupons.
func lgSlots(count int) byte { return byte(bits.Len(uint(4*count-1) / 3)) }

func appendCoupons(dst []byte, coupons []uint32) []byte {
	for _, coupon := range coupons {
		dst = binary.LittleEndian.AppendUint32(dst, coupon)
	}
	return dst
}

func (s *Sketch) appendRegisters(dst []byte, start int) []byte {
	var counts [256]uint32
	for _, rank := range s.registers {
		counts[rank]++
	}
	var sums [2]float64
	for rank, count := range counts[:maxRank+1] {
		sums[rank/32] += math.Ldexp(float64(count), -rank)
	}
	var base uint8
	if s.width == 4 {
		base = slices.Min(s.registers)
	}
	for _, x := range []float64{0, sums[0], sums[1]} {
		dst = sketch.AppendDouble(dst, x)
	}
	dst = binary.LittleEndian.AppendUint32(dst, counts[base])
	dst = append(dst, make([]byte, 4+s.width.bytes(s.lgK))...)
	head := dst[start:]
	exceptions := s.pack(head[headerBytes[registerMode]:], base)
	head[5], head[6] = compactFlag|outOfOrderFlag, base
	if len(exceptions) > 0 {
		head[4] = max(2, lgSlots(len(exceptions)))
		binary.LittleEndian.PutUint32(head[36:], uint32(len(exceptions)))
	}
	return appendCoupons(dst, exceptions)
}

func (s *Sketch) pack(packed []byte, base uint8) (exceptions []uint32) {
	switch s.width {
	case 4:
		for slot, rank := range s.registers {
			if rank-base >= exception {
				exceptions = append(exceptions, uint32(rank)<<slotBits|uint32(slot))
			}
			packed[slot/2] |= min(rank-base, exception) << (slot % 2 * 4)
		}
	case 6:
		for slot, rank := range s.registers {
			at := 6 * slot
			packed[at/8] |= rank << (at % 8)
			packed[at/8+1] |= rank >> (8 - at%8)
		}
	default:
		copy(packed, s.registers)
	}
	return exceptions
}
