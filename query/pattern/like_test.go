package pattern

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// likeAsRegex is the oracle, for the escape !.
func likeAsRegex(pattern string) *regexp.Regexp {
	regex, escaped := "", false
	for _, c := range pattern {
		switch {
		case !escaped && c == '!':
			escaped = true
		case !escaped && c == '%':
			regex += ".*"
		case !escaped && c == '_':
			regex += "."
		default:
			regex, escaped = regex+regexp.QuoteMeta(string(c)), false
		}
	}
	return regexp.MustCompile(`(?s)\A` + regex + `\z`)
}

func TestLikeEqualsARegex(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	random := func(alphabet string) string {
		runes, text := []rune(alphabet), make([]rune, r.IntN(8))
		for i := range text {
			text[i] = runes[r.IntN(len(runes))]
		}
		return string(text)
	}
	for range 3000 {
		pattern := random("aé%%%__!")
		like, err := CompileLike(pattern, '!')
		if err != nil {
			t.Fatal(err)
		}
		oracle := likeAsRegex(pattern)
		for range 30 {
			text := random("aaaéé\n%_")
			got := like.Match(text)
			if got != oracle.MatchString(text) || got && (!strings.HasPrefix(text, like.Prefix()) || !strings.Contains(text, like.Needle())) {
				t.Fatalf("%q LIKE %q is %v, with prefix %q and needle %q", text, pattern, got, like.Prefix(), like.Needle())
			}
		}
	}
}

func TestPrefixAndNeedle(t *testing.T) {
	for pattern, want := range map[string][2]string{"ab_cde%f": {"ab", "cde"}, `%a\%b%`: {"", "a%b"}, "": {}} {
		if like, err := CompileLike(pattern, '\\'); err != nil || [2]string{like.Prefix(), like.Needle()} != want {
			t.Errorf("%q gave %q, %q, %v", pattern, like.Prefix(), like.Needle(), err)
		}
	}
}

func TestLongLikePatterns(t *testing.T) {
	text := strings.Repeat("a", 100_000)
	for _, pattern := range []string{strings.Repeat("%a", 5000) + "%b%", "%" + strings.Repeat("a_", 250) + "b%"} {
		if like, err := CompileLike(pattern, 0); err != nil || like.Match(text) || !like.Match(text+"b") {
			t.Errorf("%.20s... is wrong: %v", pattern, err)
		}
	}
	for _, pattern := range []string{text, "%" + strings.Repeat("_", maxFloatingRunes+1) + "%"} {
		if _, err := CompileLike(pattern, 0); err == nil {
			t.Errorf("%.20s... was accepted", pattern)
		}
	}
}
