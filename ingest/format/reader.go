package format

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hengedb/henge/query/problem"
)

// syntax is the part of reading that differs between formats. It does not
// change once the header is read, so blocks can share it.
type syntax interface {
	// cut returns the length of the whole records at the start of text, or 0.
	cut(text []byte, first bool) int
	// parse fills batch from block.position on, and moves that forward.
	parse(block *Block, batch *Batch) error
}

// Reader cuts one input into blocks.
type Reader struct {
	input     io.Reader
	syntax    syntax
	block     *Block // being filled; nil after the last
	blockSize int
	atEnd     bool
	loneCR    bool // lines end with CR alone
}

// Block is a run of whole records. It belongs to one goroutine at a time.
type Block struct {
	text        []byte
	line        int // the number of the first line
	position    int
	first, last bool // of its input
	validUTF8   bool
	jsonPlace   arrayPlace
	syntax      syntax
}

var freeBlocks = sync.Pool{New: func() any { return new(Block) }}

func newBlock(text []byte, line int) *Block {
	block := freeBlocks.Get().(*Block)
	*block = Block{text: append(block.text[:0], text...), line: line}
	return block
}

func newReader(input io.Reader) (*Reader, error) {
	r := &Reader{
		input:     transform.NewReader(input, unicode.BOMOverride(transform.Nop)),
		block:     newBlock(nil, 1),
		blockSize: blockBytes,
	}
	r.block.first = true
	if err := r.fill(blockBytes); err != nil {
		return nil, err
	}
	text := r.block.text
	i := bytes.IndexAny(text, "\r\n")
	r.loneCR = i >= 0 && i+1 < len(text) && text[i] == '\r' && text[i+1] != '\n'
	return r, r.fill(blockBytes)
}

// fill reads until the block holds size bytes or the input ends. It does not
// use io.ReadFull, which reports a short input as a truncated gzip does.
func (r *Reader) fill(size int) error {
	text := slices.Grow(r.block.text, max(0, size-len(r.block.text)))
	for len(text) < size && !r.atEnd {
		n, err := r.input.Read(text[len(text):size])
		text = text[:len(text)+n]
		if r.atEnd = errors.Is(err, io.EOF); err != nil && !r.atEnd {
			return problem.New(problem.Invalid, "cannot be read to its end: %w", err)
		}
	}
	for i := 0; r.loneCR && i < len(text)-1; i++ {
		if text[i] == '\r' && text[i+1] != '\n' {
			text[i] = '\n'
		}
	}
	r.block.text = text
	return nil
}

// discard drops the first n bytes of the block being filled.
func (r *Reader) discard(n int) {
	r.block.line = r.block.Line(n)
	r.block.text = slices.Delete(r.block.text, 0, n)
}

// Next returns the next block, or io.EOF.
func (r *Reader) Next() (*Block, error) {
	block := r.block
	if block == nil {
		return nil, io.EOF
	}
	block.syntax = r.syntax
	for size := r.blockSize; ; size *= 2 {
		if err := r.fill(size); err != nil {
			return nil, err
		}
		if r.atEnd && len(block.text) <= size {
			r.block, block.last = nil, true
			return block, nil
		}
		if end := r.syntax.cut(block.text[:size], block.first); end > 0 {
			r.block = newBlock(block.text[end:], block.Line(end))
			block.text = block.text[:end]
			return block, nil
		}
		if size >= MaxRecordBytes {
			return nil, problem.New(problem.Invalid,
				"line %d: no row ends within %d MiB; is a quote or a bracket left open, or the format another?", block.line, MaxRecordBytes>>20)
		}
	}
}

// Parse fills batch with the block's next rows, and reports whether any are left.
func (b *Block) Parse(batch *Batch) (more bool, err error) {
	if b.position == 0 {
		b.validUTF8 = utf8.Valid(b.text)
	}
	batch.reset(b.text)
	err = b.syntax.parse(b, batch)
	batch.finish()
	return b.position < len(b.text), err
}

// Line returns the number of the input's line that holds an offset of the block.
func (b *Block) Line(offset int) int { return b.line + bytes.Count(b.text[:offset], []byte{'\n'}) }

// Release gives the block's memory back. It and its batches may no longer be used.
func (b *Block) Release() { freeBlocks.Put(b) }

// lineEnd returns the offset of the first line feed from start on, or the length of text.
func lineEnd(text []byte, start int) int {
	if i := bytes.IndexByte(text[start:], '\n'); i >= 0 {
		return start + i
	}
	return len(text)
}
