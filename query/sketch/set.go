package sketch

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Set holds hashes other than 0. The zero Set is empty.
type Set[T uint32 | uint64] struct {
	slots []T // a power of two of them, or none
	count int
}

// scatter is secret, since the hashes in a serialised sketch can be chosen to collide.
var scatter = rand.Uint64()

// Add puts a hash in, unless it is there.
func (s *Set[T]) Add(hash T) {
	if 4*(s.count+1) > 3*len(s.slots) {
		old := s.slots
		s.slots, s.count = make([]T, max(2, 2*len(old))), 0
		for _, held := range old {
			if held != 0 {
				s.Add(held)
			}
		}
	}
	mask := uint64(len(s.slots) - 1)
	for i := avalanche(uint64(hash)^scatter) & mask; s.slots[i] != hash; i = (i + 1) & mask {
		if s.slots[i] == 0 {
			s.slots[i] = hash
			s.count++
			return
		}
	}
}

// Len counts the hashes.
func (s *Set[T]) Len() int { return s.count }

// Size is the memory that the set points to, in bytes.
func (s *Set[T]) Size() int { return len(s.slots) * bits.Len64(uint64(^T(0))) / 8 }

// UpTo returns the hashes that are at most limit, in no order.
func (s *Set[T]) UpTo(limit T) []T {
	hashes, n := make([]T, s.count+1), 0
	for _, hash := range s.slots {
		if hashes[n] = hash; hash-1 < limit {
			n++
		}
	}
	return hashes[:n]
}

// Sorted returns the hashes in ascending order.
func (s *Set[T]) Sorted() []T {
	hashes := s.UpTo(^T(0))
	slices.Sort(hashes)
	return hashes
}

// Reset empties the set and keeps its memory.
func (s *Set[T]) Reset() {
	clear(s.slots)
	s.count = 0
}
