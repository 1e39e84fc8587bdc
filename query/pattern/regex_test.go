package pattern

import (
	"slices"
	"strings"
	"testing"

	"github.com/hengedb/henge/query/problem"
)

var regexExamples = []struct {
	regex, text string
	matches     []string
}{
	{`.+`, "a\rb\u2028c", []string{"a", "b", "c"}},
	{`(?s:.).`, "\ra\r\r", []string{"\ra"}},
	{`(?s).+`, "a\nb", []string{"a\nb"}},
	{`(?iu)É`, "é", []string{"é"}},
	{`(?u)a`, "aA", []string{"a"}},
	{`.*`, "abc", []string{"abc", ""}},
	{`^a*`, "aab", []string{"aa"}},
	{`\b`, "é ab", []string{"", ""}},
	{`(?m)\w$`, "ab\ncd", []string{"b", "d"}},
	{`\w$`, "ab\ncd", []string{"d"}},
	{`\Qa.b\E+`, "a.bb axb", []string{"a.bb"}},
	{`\u00e9\ud83d\ude00\0101\x42\x{43}\cJ\e`, "é😀ABC\n\x1b", []string{"é😀ABC\n\x1b"}},
	{`\s\h\R`, "\v\u00a0\r\n", []string{"\v\u00a0\r\n"}},
	{`[a[x-z]\Q]-\E]+`, "ab]-y", []string{"a", "]-y"}},
	{`[^\S ]`, "a \t", []string{"\t"}},
	{`[.$(+]+`, "a.$(+", []string{".$(+"}},
	{`\p{Alpha}+\P{Digit}[\p{IsGreek}\p{Lu}]+`, "ab-αZ", []string{"ab-αZ"}},
	{`\p{L}+\++`, "é++", []string{"é++"}},
	{`(?<year>\d{4})-`, "2024-01", []string{"2024-"}},
}

func TestJavaSyntax(t *testing.T) {
	for _, c := range regexExamples {
		s, err := CompileSearcher(c.regex)
		if err != nil {
			t.Error(err)
			continue
		}
		var got []string
		for match := range s.Matches(c.text) {
			got = append(got, c.text[match[0]:match[1]])
		}
		if !slices.Equal(got, c.matches) {
			t.Errorf("%s in %q gave %q, want %q", c.regex, c.text, got, c.matches)
		}
	}
}

func TestDollarMatchesBeforeALastLineBreak(t *testing.T) {
	if re, err := CompileRegex(`^a$`); err != nil || !re.MatchString("a\r\n") || re.MatchString("a\n\n") {
		t.Errorf("got %v, %v", re, err)
	}
}

func TestRefusals(t *testing.T) {
	for regex, want := range map[string]string{
		`a(?!b)`: "look-ahead", `(?<=a)b`: "look-behind", `(?>a)`: "atomic group", `(a)\1`: "back reference",
		`a*+`: "possessive", `a{2}+`: "possessive", `[a-z&&b]`: "intersection", `[a[^b]]`: "negated class",
		`(?x)a b`: "(?x)", `\p{InGreek}`: `\p{InGreek}`, `\G`: `\G`,
	} {
		if _, err := CompileRegex(regex); problem.KindOf(err) != problem.Unsupported || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", regex, err)
		}
	}
	for _, regex := range []string{`(`, `)`, `[a`, `a\`, `*`, `\u12`, `\y`, `(?`, strings.Repeat("a{1000}", 11), strings.Repeat("a", maxPatternBytes+1)} {
		if _, err := CompileRegex(regex); problem.KindOf(err) != problem.Invalid {
			t.Errorf("%.20s gave %v", regex, err)
		}
	}
}

func TestParseReplacement(t *testing.T) {
	s, err := CompileSearcher(`(a)(?<b>b)`)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := s.ParseReplacement(`\$$12${b}!`); err != nil || !slices.Equal(got, []ReplacementPart{{"$", 1}, {"2", 2}, {"!", -1}}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, replacement := range []string{`$`, `$3`, `${c}`, `${b`, `\`} {
		if _, err := s.ParseReplacement(replacement); err == nil {
			t.Errorf("%s was accepted", replacement)
		}
	}
}

func FuzzPatterns(f *testing.F) {
	for _, c := range regexExamples {
		f.Add(c.regex, c.text)
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if like, err := CompileLike(pattern, '\\'); err == nil {
			like.Match(text)
		}
		s, err := CompileSearcher(pattern)
		if err != nil {
			return
		}
		_, _ = s.ParseReplacement(text)
		done, count := 0, 0
		for match := range s.Matches(text) {
			if count++; match[0] < done || match[1] < match[0] || count > 2*len(text)+1 {
				t.Fatalf("match %d is %v, after %d", count, match, done)
			}
			done = match[1]
		}
	})
}
