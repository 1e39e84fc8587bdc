package store

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"
)

// Draft is a file that has been written, and does not count until it is committed. Its
// readers may run beside Commit, so that it reaches a peer while it reaches the disk.
type Draft struct {
	store     *Store
	path      string
	file      Descriptor
	size      int64
	committed bool
}

var writeBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, writeBufferBytes) }}

// Write makes a draft of what write produces. The caller closes it.
func (s *Store) Write(write func(io.Writer) error) (*Draft, error) {
	d := &Draft{store: s, path: filepath.Join(s.dir, rand.Text()+draftSuffix)}
	var err error
	if d.file, err = s.fs.Create(d.path); errors.Is(err, fs.ErrNotExist) && s.makeDir() == nil {
		d.file, err = s.fs.Create(d.path)
	}
	if err != nil {
		return nil, fmt.Errorf("creating a segment file: %w", err)
	}
	buffer := writeBuffers.Get().(*bufio.Writer)
	defer writeBuffers.Put(buffer)
	// Hiding ReadFrom keeps the buffer in use when write copies from a socket.
	buffer.Reset(struct{ io.Writer }{d.file})
	if err = write(buffer); err == nil {
		err = buffer.Flush()
	}
	if err == nil {
		d.size, err = d.file.Size()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Contents reads the draft, until Close.
func (d *Draft) Contents() *io.SectionReader { return io.NewSectionReader(d.file, 0, d.size) }

// Commit makes the draft the store's durable copy of a file, in place of any other.
func (d *Draft) Commit(id FileID, stamp uint64) error {
	err := d.file.Sync()
	if err == nil {
		err = d.install(id, stamp)
	}
	if err != nil {
		return fmt.Errorf("saving a segment file: %w", err)
	}
	return nil
}

func (d *Draft) install(id FileID, stamp uint64) error {
	s := d.store
	defer s.lock(id)()
	old, replaces := s.find(id)
	file := File{ID: id, Stamp: max(stamp, old.Stamp)}
	if err := s.fs.Rename(d.path, s.path(file)); err != nil {
		return err
	}
	d.committed = true
	s.mu.Lock()
	s.files[id] = file
	s.mu.Unlock()
	s.unload(id)
	if err := s.fs.SyncDir(s.dir); err != nil {
		return err
	}
	if replaces && old != file {
		s.discard(s.path(old))
	}
	return nil
}

// Close deletes the draft, unless it was committed.
func (d *Draft) Close() {
	_ = d.file.Close() // Commit has already synced whatever matters.
	if !d.committed {
		d.store.discard(d.path)
	}
}

// Receive durably stores a copy from another node, if it is a whole and undamaged segment.
func (s *Store) Receive(id FileID, stamp uint64, contents io.Reader) error {
	draft, err := s.Write(func(w io.Writer) error {
		_, err := io.Copy(w, contents)
		return err
	})
	if err != nil {
		return err
	}
	defer draft.Close()
	handle, err := s.read(id, draft.file)
	if err == nil {
		err = handle.Segment.Verify()
		handle.free()
	}
	if err != nil {
		return fmt.Errorf("checking a received segment file: %w", err)
	}
	return draft.Commit(id, stamp)
}

// Contents is a stored file, open for copying.
type Contents struct {
	*io.SectionReader
	io.Closer
}

// OpenContents verifies a file, and opens it for copying to another node.
func (s *Store) OpenContents(id FileID) (Contents, error) {
	if err := s.Verify(id); err != nil {
		return Contents{}, err
	}
	defer s.lock(id)()
	_, descriptor, err := s.open(id)
	if err != nil {
		return Contents{}, err
	}
	size, err := descriptor.Size()
	if err != nil {
		return Contents{}, errors.Join(err, descriptor.Close())
	}
	return Contents{io.NewSectionReader(descriptor, 0, size), descriptor}, nil
}
