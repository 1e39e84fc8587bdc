package script

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/segments/vector"
)

func allowing(ctx context.Context) context.Context {
	return scope.With(ctx, scope.Scope{JavaScript: true})
}

func compile(ctx context.Context, t *testing.T, source string) *Function {
	t.Helper()
	f, err := Compile(allowing(ctx), source)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestNeedsItsFlag(t *testing.T) {
	if _, err := Compile(t.Context(), "function() {}"); err == nil || !strings.Contains(err.Error(), "--enable-javascript") {
		t.Errorf("got %v", err)
	}
}

func TestConversions(t *testing.T) {
	for _, c := range []struct {
		source string
		arg    vector.Value
		want   string // as a number, as text and as a truth
	}{
		{"function(x) { return x; };", vector.LongValue(5), "5.0 5 true"},
		{"function named(x) { return x + 1; } // more", vector.StringValue("5"), "51.0 51 true"},
		{"x => x", vector.Value{}, "0.0 null false"},
		{"x => x", vector.StringValue(""), "0.0  false"},
		{"x => x.length", vector.StringValue("a😀"), "3.0 3 true"},
		{"x => x * 2", vector.DoubleValue(5e6), "1.0E7 10000000 true"},
		{"function() {}", vector.Value{}, "NaN undefined false"},
		{"x => [x, x]", vector.LongValue(1), "NaN 1,1 true"},
	} {
		f := compile(t.Context(), t, c.source)
		number, numberErr := f.Call(c.arg)
		text, textErr := f.Text(c.arg)
		truth, truthErr := f.Truth(c.arg)
		if got, err := fmt.Sprintf("%v %v %v", number, text, truth), errors.Join(numberErr, textErr, truthErr); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.source, got, err, c.want)
		}
	}
}

func TestLists(t *testing.T) {
	f := compile(t.Context(), t, "(none, one, two) => none === null && one === 'a' && two.join() === 'a,a'")
	a := vector.StringValue("a")
	if got, err := f.CallLists(nil, []vector.Value{a}, []vector.Value{a, a}); got.Double != 1 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"function(x) {\n return x +; }":                       "invalid: JavaScript, line 2: Unexpected token ;",
		"function(x) {\n let a;\n let a; }":                   "invalid: JavaScript, line 3: Identifier 'a' has already been declared",
		"function(x) {\n\n return x.length; }":                "invalid: JavaScript, line 3: TypeError",
		"function f() {\n try { f(); } catch (e) { f(); } }":  "resourceLimit: JavaScript, line 2: calls are nested more than 1000 deep",
		"function() { throw {toString() { throw 1; }}; }":     "invalid: JavaScript, line 1: an exception that has no text",
		"function() { return {toString() {\n throw 'no'; }}}": "invalid: JavaScript, line 2: no",
		"function() { return require('fs'); }":                "invalid: JavaScript, line 1: ReferenceError: require is not defined",
		"function() {})(); (function() {}":                    "invalid: JavaScript must be one function",
		"5":                                                   "invalid: JavaScript must be one function",
		strings.Repeat("x", maxSourceBytes+1):                 "invalid: a JavaScript function has 1048577 bytes",
	} {
		f, err := Compile(allowing(t.Context()), source)
		if err == nil {
			_, err = f.Text(vector.Value{})
		}
		if got := fmt.Sprintf("%s: %v", problem.KindOf(err), err); !strings.HasPrefix(got, want) {
			t.Errorf("%.60q: got %q, want %q", source, got, want)
		}
	}
}

// Reading the file would fail, since it is no source map.
func TestSourceMapsAreNotRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "map")
	if err := os.WriteFile(path, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	f := compile(t.Context(), t, "code => eval(code)")
	if got, err := f.Call(vector.StringValue("7\n//# sourceMappingURL=file://" + path)); got.Double != 7 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestContextStopsIt(t *testing.T) {
	for _, source := range []string{
		"function() { for (;;) { try { for (;;) {} } catch (e) {} finally { continue; } } }",
		"function() { return {valueOf() { for (;;) {} }}; }",
		"function() { throw {toString() { for (;;) {} }}; }",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		f := compile(ctx, t, source)
		for range 2 {
			if _, err := f.Call(); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: got %v", source, err)
			}
		}
		cancel()
	}
}
