package systemtest

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/shlex"
)

var codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// TestGuides performs the curl commands of each guide's sh blocks, which must all succeed. A json
// block is the answer to the command before it.
func TestGuides(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("../docs/guides/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no guides: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			must(t, err)
			n, answers := startNode(t), 0
			var last response
			for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
				switch language, code := block[1], block[2]; language {
				case "sh":
					for _, r := range parseCurls(t, code) {
						if last = n.try(r); last.status/100 != 2 {
							t.Fatalf("%s %s\ngot %s", r.path, r.body, last)
						}
					}
				case "json":
					expectEqual(t, last.body, decode[any](t, last.body), decode[any](t, code))
					answers++
				default:
					t.Fatalf("cannot check a block in the language %q", language)
				}
			}
			if answers == 0 {
				t.Error("the guide shows no answer")
			}
		})
	}
}

// parseCurls knows only the options that guides use, and fails at any other.
func parseCurls(t *testing.T, script string) (requests []request) {
	t.Helper()
	words, err := shlex.Split(strings.ReplaceAll(script, "\\\n", ""))
	must(t, err)
	next := func() (word string) {
		word, words = words[0], words[1:]
		return word
	}
	for len(words) > 0 {
		expectEqual(t, "the command", next(), "curl")
		r, usualMethod := request{contentType: "application/x-www-form-urlencoded"}, http.MethodGet
		for len(words) > 0 && words[0] != "curl" {
			switch word := next(); word {
			case "-X":
				r.method = next()
			case "-d", "--data-binary":
				r.body, usualMethod = next(), http.MethodPost
			case "-H":
				r.contentType = after(t, "Content-Type: ", next())
			default:
				r.path = after(t, "localhost:8888", word)
			}
		}
		r.method = cmp.Or(r.method, usualMethod)
		requests = append(requests, r)
	}
	return requests
}

func after(t *testing.T, prefix, word string) string {
	t.Helper()
	rest, found := strings.CutPrefix(word, prefix)
	if !found {
		t.Fatalf("%q does not start with %q", word, prefix)
	}
	return rest
}
