package encoding

import (
	"slices"

	"github.com/hengedb/henge/segments/vector"
)

// Strings is a column of dictionary ids:
//
//	entry count | text size | entry offsets | text | Packed ids | Packed row offsets
//
// The text is not compressed, so that a search runs over it in place. The row
// offsets are empty unless some row has several values.
type Strings struct {
	Dictionary *vector.Dictionary
	ids        Packed
	offsets    Packed
}

// AppendStrings appends a String or Blob vector whose dictionary is sorted.
func AppendStrings(dst []byte, v *vector.Vector) []byte {
	offsets, text := v.Dict.Raw()
	dst = slices.Grow(dst, 4*len(offsets)+len(text))
	dst = appendArray(appendArray(appendCounts(dst, v.Dict.Len(), len(text)), offsets), text)
	dst = AppendPacked(dst, v.IDs, uint32(v.Dict.Len()-1))
	return AppendPacked(dst, v.Offsets, uint32(len(v.IDs)))
}

// ReadStrings views what AppendStrings wrote.
func ReadStrings(data []byte) *Strings {
	entries, data := readCount(data)
	textSize, data := readCount(data)
	offsets, data := readArray[uint32](data, entries+1)
	text, data := readArray[byte](data, textSize)
	s := &Strings{Dictionary: vector.DictionaryOf(offsets, text, true)}
	s.ids, data = ReadPacked(data)
	s.offsets, _ = ReadPacked(data)
	return s
}

// Read fills dst with rows [from, to).
func (s *Strings) Read(dst *vector.Vector, t vector.Type, from, to int) {
	if s.offsets.Len() == 0 {
		dst.Resize(t, to-from)
		s.ids.Read(dst.IDs, from)
	} else {
		first := s.offsets.At(from)
		dst.Resize(t, int(s.offsets.At(to)-first))
		s.ids.Read(dst.IDs, int(first))
		dst.Offsets = vector.Sized(dst.Offsets, to-from+1)
		s.offsets.Read(dst.Offsets, from)
		for i := range dst.Offsets {
			dst.Offsets[i] -= first
		}
	}
	dst.Dict = s.Dictionary
}

// Gather fills dst with the given rows.
func (s *Strings) Gather(dst *vector.Vector, t vector.Type, rows []uint32) {
	if s.offsets.Len() == 0 {
		dst.Resize(t, len(rows))
		s.ids.Gather(dst.IDs, rows)
	} else {
		dst.Reset(t)
		dst.Offsets = append(dst.Offsets, 0)
		for _, row := range rows {
			for i, end := s.offsets.At(int(row)), s.offsets.At(int(row)+1); i < end; i++ {
				dst.IDs = append(dst.IDs, s.ids.At(int(i)))
			}
			dst.Offsets = append(dst.Offsets, uint32(len(dst.IDs)))
		}
	}
	dst.Dict = s.Dictionary
}
