package vector

import (
	"sort"
	"unsafe"
)

// NullID is the id of null in every dictionary.
const NullID = 0

// Dictionary is a list of strings in one buffer, addressed by id. Entries need
// not be distinct, so it also serves as the arena of a batch of parsed strings.
type Dictionary struct {
	offsets []uint32 // entry i is text[offsets[i]:offsets[i+1]]
	text    []byte
	sorted  bool
}

// NewDictionary returns a dictionary that holds only null.
func NewDictionary() *Dictionary { return &Dictionary{offsets: []uint32{0, 0}} }

// DictionaryOf wraps the parts that Raw gave, without copying them. A sorted
// one must be distinct and in byte order, and must never change.
func DictionaryOf(offsets []uint32, text []byte, sorted bool) *Dictionary {
	return &Dictionary{offsets: offsets, text: text, sorted: sorted}
}

// Raw exposes the offsets and the text, which the caller must not change.
func (d *Dictionary) Raw() (offsets []uint32, text []byte) { return d.offsets, d.text }

// Sorted reports whether the entries are distinct, in byte order and immutable,
// as a segment's are. Work done for each entry of such a dictionary may be kept
// for as long as vectors point to it.
func (d *Dictionary) Sorted() bool { return d.sorted }

// Len counts the entries, null included.
func (d *Dictionary) Len() int { return len(d.offsets) - 1 }

// Size is the memory that the dictionary holds, in bytes.
func (d *Dictionary) Size() int { return 4*cap(d.offsets) + cap(d.text) }

// Get returns an entry, or "" for null. The string is a view: clone it to keep
// it past a Reset or past the life of the segment.
func (d *Dictionary) Get(id uint32) string {
	entry := d.text[d.offsets[id]:d.offsets[id+1]]
	return unsafe.String(unsafe.SliceData(entry), len(entry))
}

// Add copies s in as a new entry and returns its id.
func (d *Dictionary) Add(s string) uint32 {
	d.text = append(d.text, s...)
	d.offsets = append(d.offsets, uint32(len(d.text)))
	return uint32(len(d.offsets) - 2)
}

// Reset drops every entry but null and keeps the memory.
func (d *Dictionary) Reset() { d.offsets, d.text = d.offsets[:2], d.text[:0] }

// Search returns the first id of a sorted dictionary whose entry is at least s,
// and whether that entry is s.
func (d *Dictionary) Search(s string) (id uint32, found bool) {
	i := 1 + sort.Search(d.Len()-1, func(i int) bool { return d.Get(uint32(i+1)) >= s })
	return uint32(i), i < d.Len() && d.Get(uint32(i)) == s
}

// View returns b as a string without copying, for a callee that copies or only reads it.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
