package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/hengedb/henge/node/peer/peertest"
)

// asHenge is the variable that makes the test binary act as the real one.
const asHenge = "TEST_AS_HENGE"

func TestMain(m *testing.M) {
	if os.Getenv(asHenge) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func hengeProcess(ctx context.Context, env []string, args ...string) *exec.Cmd {
	process := exec.CommandContext(ctx, os.Args[0], args...)
	process.Env = append([]string{asHenge + "=1"}, env...)
	return process
}

func expectExit(t *testing.T, code int, words string, args ...string) {
	t.Helper()
	process := hengeProcess(t.Context(), nil, args...)
	output, _ := process.CombinedOutput()
	if got := process.ProcessState.ExitCode(); got != code || !strings.Contains(string(output), words) {
		t.Errorf("%v: exit %d with %q; want %d with %q", args, got, output, code, words)
	}
}

// served is a running node, configured through its environment.
type served struct {
	process      *exec.Cmd
	address, dir string
	output       strings.Builder
}

func startServing(t *testing.T, args ...string) *served {
	t.Helper()
	s := &served{address: peertest.FreeAddress(t), dir: t.TempDir()}
	s.process = hengeProcess(t.Context(), []string{"HENGE_DATA=" + s.dir, "HENGE_LISTEN=" + s.address}, append([]string{"serve"}, args...)...)
	s.process.Stderr = &s.output
	if err := s.process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = s.process.Wait() // killed by the context, unless it has stopped already
		if t.Failed() {
			t.Log(s.output.String())
		}
	})
	peertest.Eventually(t, "the node is ready", func() bool { return s.status("/status/ready", nil) == http.StatusOK })
	return s
}

// status is 0 if the node does not answer.
func (s *served) status(path string, alter func(*http.Request)) int {
	request, err := http.NewRequest(http.MethodGet, "http://"+s.address+path, nil)
	if err != nil {
		return 0
	}
	if alter != nil {
		alter(request)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	response.Body.Close()
	return response.StatusCode
}

func (s *served) terminate(t *testing.T) {
	t.Helper()
	if err := errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait()); err != nil {
		t.Errorf("stopping: %v", err)
	}
}

func fileWith(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWrongCommandLinesCreateNothing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	for words, args := range map[string][]string{
		"--nonsense":                  {"--nonsense"},
		"--secret-file to require":    {"--advertise", "node1.invalid:8888"},
		"is not HOST:PORT":            {"--join", "nowhere"},
		"--dead-after must be longer": {"--dead-after", "0s"},
		"no such file":                {"--secret-file", filepath.Join(dir, "absent")},
		"is empty":                    {"--secret-file", fileWith(t, "\n")},
	} {
		expectExit(t, exitUsage, words, append([]string{"serve", "--data", dir, "--listen", "127.0.0.1:0"}, args...)...)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the data directory was created")
	}
	expectExit(t, 0, "$HENGE_JOIN", "serve", "--help")
}

func TestServeOnLoopback(t *testing.T) {
	t.Parallel()
	profile := filepath.Join(t.TempDir(), "cpu.prof")
	s := startServing(t, "--allow-host", "henge.test", "--cpu-profile", profile)
	expectExit(t, exitFailure, "in use", "serve", "--data", s.dir, "--listen", "127.0.0.1:0")
	for host, want := range map[string]int{s.address: 200, "henge.test": 200, "stranger.test": 403} {
		if got := s.status("/v1/cluster", func(r *http.Request) { r.Host = host }); got != want {
			t.Errorf("Host %s: got %d, want %d", host, got, want)
		}
	}
	s.terminate(t)
	if info, err := os.Stat(profile); err != nil || info.Size() == 0 {
		t.Errorf("the profile: %v, %v", info, err)
	}
}

func TestServeWithASecret(t *testing.T) {
	t.Parallel()
	const secret, password = "0123456789abcdef-secret", "the admin's own"
	first := startServing(t, "--secret-file", fileWith(t, secret+"\n"), "--admin-password-file", fileWith(t, password+"\n"))
	second := startServing(t, "--secret-file", fileWith(t, secret), "--join", first.address)
	for given, want := range map[string]int{password: 200, secret: 401, "": 401} {
		if got := second.status("/v1/cluster", func(r *http.Request) { r.SetBasicAuth("admin", given) }); got != want {
			t.Errorf("password %q: got %d, want %d", given, got, want)
		}
	}
	first.terminate(t)
	second.terminate(t)
	if log := fmt.Sprint(&first.output, &second.output); strings.Contains(log, secret) || strings.Contains(log, password) {
		t.Error("the log shows a secret")
	}
}
