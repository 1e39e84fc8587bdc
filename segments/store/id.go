package store

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
)

// FileID names the contents of a segment file on every node that has a copy.
type FileID [16]byte

// NewFileID returns an id that no other file has.
func NewFileID() FileID {
	var id FileID
	rand.Read(id[:])
	return id
}

// String gives the id in hexadecimal, which is safe in a path or a URL.
func (id FileID) String() string { return hex.EncodeToString(id[:]) }

// MarshalText is String.
func (id FileID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText is the inverse of String.
func (id *FileID) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(id)) {
		return fmt.Errorf("a file id has %d digits, not %d", hex.EncodedLen(len(id)), len(text))
	}
	_, err := hex.Decode(id[:], text)
	return err
}
