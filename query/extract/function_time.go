package extract

import (
	"context"
	"strings"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

// Time reads text by one pattern and writes it by another, in UTC. Text that does not parse stays as it is.
type Time struct {
	From, To string
	Joda     bool // the patterns are Joda's, and not ICU's
}

// Bind implements Function.
func (f Time) Bind(context.Context) (Mapper, error) {
	year := ""
	if !f.Joda && !strings.Contains(quotedText.ReplaceAllString(f.From, " "), "y") {
		f.From, year = "yyyy "+f.From, "1970 " // Joda would assume 2000
	}
	from, err := f.compile(f.From)
	if err != nil {
		return nil, err
	}
	to, err := f.compile(f.To)
	if err != nil {
		return nil, err
	}
	var spelled []byte
	return onText(func(s string) vector.Value {
		t, ok := from.Parse(year+s, nil)
		// ICU ignores what follows a time, and never stops within a number.
		for end := min(len(s)-1, maxTimeBytes); !f.Joda && !ok && end > 0; end-- {
			if !isDigit(s[end-1]) || !isDigit(s[end]) {
				t, ok = from.Parse(year+s[:end], nil)
			}
		}
		if !ok {
			return vector.StringValue(s)
		}
		spelled = to.Append(spelled[:0], t, nil)
		return vector.StringValue(vector.View(spelled))
	}), nil
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// sharedLetters has the longest run of each letter that ICU and Joda read alike.
var sharedLetters = map[byte]int{
	'y': 9, 'M': 4, 'd': 9, 'D': 9, 'E': 4, 'G': 3, 'a': 3, 'H': 9, 'h': 9, 'K': 9, 'k': 9, 'm': 9, 's': 9, 'S': 9, 'Z': 1,
}

func (f Time) compile(pattern string) (*chrono.Pattern, error) {
	for rest := quotedText.ReplaceAllString(pattern, " "); !f.Joda && rest != ""; {
		c, run := rest[0], 1
		for run < len(rest) && rest[run] == c {
			run++
		}
		if c|0x20 >= 'a' && c|0x20 <= 'z' && run > sharedLetters[c] {
			return nil, problem.New(problem.Unsupported, `%.*s in an ICU time pattern is not supported; set "joda" to true and use Joda's letters`, maxQuoted, rest[:run])
		}
		rest = rest[run:]
	}
	return chrono.CompilePattern(pattern)
}
