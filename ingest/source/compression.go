package source

import (
	"bufio"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/hengedb/henge/query/problem"
)

// decompressor turns the bytes of a file into those of its rows.
type decompressor func(*bufio.Reader) (io.Reader, error)

// decompressorFor goes by the file's extension, as Druid does.
func decompressorFor(name string) (decompressor, error) {
	switch extension := strings.ToLower(path.Ext(name)); extension {
	case ".gz":
		return func(r *bufio.Reader) (io.Reader, error) { return gzip.NewReader(r) }, nil
	case ".bz2", ".xz", ".zip", ".sz", ".zst", ".lz4":
		return nil, problem.New(problem.Unsupported, "%q: %s compression is not supported; use gzip, or none", name, extension)
	}
	return func(r *bufio.Reader) (io.Reader, error) { return r, nil }, nil
}

// open wraps file, and closes it on failure.
func (d decompressor) open(file io.ReadCloser) (io.ReadCloser, error) {
	text, err := d(bufio.NewReaderSize(file, readBufferBytes))
	if err != nil {
		file.Close()
		return nil, problem.New(problem.Invalid, "cannot be decompressed: %w", err)
	}
	return struct {
		io.Reader
		io.Closer
	}{text, file}, nil
}
