// Package vector holds typed columns in memory. Parsers fill them, segments are
// written from and read into them, and the engine computes on them.
package vector

import (
	"fmt"
	"slices"
)

// Type is the type of a column. The numbers are stored in files: never reuse one.
type Type uint8

// The column types.
const (
	Null   Type = 0 // only of a Value; a column of nothing but nulls is a String column
	String Type = 1
	Long   Type = 2
	Float  Type = 3 // held as float64, rounded to 32 bits
	Double Type = 4
	Blob   Type = 5 // opaque bytes, such as a sketch; held like a String
)

var typeNames = []string{"NULL", "STRING", "LONG", "FLOAT", "DOUBLE", "BLOB"}

// Valid reports whether a column can have this type.
func (t Type) Valid() bool { return t >= String && t <= Blob }

// Numeric reports whether values are held in Longs or Doubles.
func (t Type) Numeric() bool { return t == Long || t == Float || t == Double }

func (t Type) String() string {
	if int(t) < len(typeNames) {
		return typeNames[t]
	}
	return fmt.Sprintf("type %d", uint8(t))
}

// MarshalText gives the type's name.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a name that MarshalText gave.
func (t *Type) UnmarshalText(name []byte) error {
	i := slices.Index(typeNames, string(name))
	if i < 0 {
		return fmt.Errorf("unknown column type %q", name)
	}
	*t = Type(i)
	return nil
}
