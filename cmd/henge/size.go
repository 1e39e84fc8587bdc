package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// byteSize is a flag such as 512MiB or 2GB. It is 0 if it was not given.
type byteSize int

// A size outside these has surely lost or gained a unit.
const (
	minByteSize = humanize.MByte
	maxByteSize = humanize.PiByte
)

func (s *byteSize) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes < minByteSize || bytes > maxByteSize {
		return fmt.Errorf("%q is not a size from 1MB to 1PiB, such as 512MiB or 2GB", text)
	}
	*s = byteSize(bytes)
	return nil
}
