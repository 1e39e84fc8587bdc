package store

import (
	"bytes"
	"errors"
	"slices"
	"testing"
)

var errInjected = errors.New("injected failure")

// faultyFS records the operations on a real disk, and fails the one at a given position.
type faultyFS struct {
	Disk
	operations []string
	failAt     int
}

func (f *faultyFS) do(name string, operation func() error) error {
	if f.operations = append(f.operations, name); len(f.operations) == f.failAt {
		return errInjected
	}
	return operation()
}

func (f *faultyFS) SyncDir(dir string) error {
	return f.do("sync directory", func() error { return f.Disk.SyncDir(dir) })
}

func (f *faultyFS) Rename(from, to string) error {
	return f.do("rename", func() error { return f.Disk.Rename(from, to) })
}

func (f *faultyFS) Create(path string) (Descriptor, error) {
	file := faultyFile{fs: f}
	err := f.do("create", func() (err error) {
		file.Descriptor, err = f.Disk.Create(path)
		return err
	})
	return file, err
}

type faultyFile struct {
	Descriptor
	fs *faultyFS
}

func (f faultyFile) Write(p []byte) (n int, err error) {
	err = f.fs.do("write", func() (err error) {
		n, err = f.Descriptor.Write(p)
		return err
	})
	return n, err
}

func (f faultyFile) Sync() error { return f.fs.do("sync", f.Descriptor.Sync) }

func TestAFileIsDurableBeforeItIsAcknowledged(t *testing.T) {
	steps := []string{"create", "write", "sync", "rename", "sync directory"}
	for failAt := range len(steps) + 1 {
		dir, id, disk := t.TempDir(), NewFileID(), &faultyFS{}
		s := openStore(t, disk, dir)
		disk.operations, disk.failAt = nil, failAt
		err := s.Receive(id, 1, bytes.NewReader(segmentFile(t, heapRows)))
		switch {
		case failAt == 0:
			if err != nil || !slices.Equal(disk.operations, steps) {
				t.Fatalf("receiving did %q and gave %v", disk.operations, err)
			}
		case !errors.Is(err, errInjected):
			t.Fatalf("failing to %s gave %v", steps[failAt-1], err)
		case failAt < len(steps):
			wantNames(t, dir)
		default:
			// The file is whole, and whoever comes to rely on it syncs the directory again.
			must(t, s.Restamp(id, 1))
			if last := disk.operations[failAt:]; !slices.Equal(last, []string{"sync directory"}) {
				t.Errorf("restamping did %q", last)
			}
		}
	}
}
