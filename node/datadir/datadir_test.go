package datadir

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hengedb/henge/node/peer"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectRefusal(t *testing.T, path, words string) {
	t.Helper()
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), words) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want an error with %q and the path", err, words)
	}
}

// member makes the directory of a node that has joined cluster "c".
func member(t *testing.T) *Dir {
	t.Helper()
	dir, err := Open(filepath.Join(t.TempDir(), "new", "data"))
	must(t, err)
	t.Cleanup(func() { dir.Close() })
	must(t, os.WriteFile(filepath.Join(dir.RaftPath(), "log"), nil, 0o600))
	must(t, dir.Bind("c"))
	return dir
}

func TestLockAndReopen(t *testing.T) {
	first := member(t)
	peers := []peer.Contact{{ID: "b", Address: "node2.test:1", Started: 5}}
	must(t, first.SavePeers(peers))
	expectRefusal(t, first.path, "in use")
	must(t, first.Close())

	again, err := Open(first.path)
	must(t, err)
	defer again.Close()
	saved, err := again.Peers()
	if err != nil || again.NodeID() != first.NodeID() || again.ClusterID() != "c" || !slices.Equal(saved, peers) {
		t.Errorf("reopened as %+v with peers %v, %v", again.identity, saved, err)
	}
}

func TestUnreadableIdentityIsRefusedUntouched(t *testing.T) {
	for content, words := range map[string]string{
		`{"format": 2, "node": {"shape": "unknown"}}`: "format 2",
		`{"format": 1, "no`:                           "damaged",
		`{}`:                                          "damaged",
	} {
		path := t.TempDir()
		must(t, os.WriteFile(filepath.Join(path, identityFile), []byte(content), 0o600))
		expectRefusal(t, path, words)
		entries, _ := os.ReadDir(path)
		if after, _ := os.ReadFile(filepath.Join(path, identityFile)); len(entries) != 1 || string(after) != content {
			t.Errorf("the directory became %v", entries)
		}
	}
}

// A voter that forgot its log could help to elect a leader that lacks committed entries.
func TestHalfLostDirectoryIsRefused(t *testing.T) {
	for _, lost := range []string{identityFile, raftDir} {
		dir := member(t)
		must(t, dir.Close())
		must(t, os.RemoveAll(filepath.Join(dir.path, lost)))
		expectRefusal(t, dir.path, lost)
	}
}
