package pattern

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/hengedb/henge/query/problem"
)

// CompileRegex compiles a regular expression in Java's syntax. What needs
// backtracking, such as a look-ahead or a back reference, is refused by name.
func CompileRegex(java string) (*regexp.Regexp, error) {
	if err := checkSize("regular expression", java); err != nil {
		return nil, err
	}
	t := translator{rest: java, flags: []regexFlags{{}}}
	for t.rest != "" && t.lacking == "" {
		t.step()
	}
	if t.lacking != "" {
		return nil, problem.New(problem.Unsupported,
			"the regular expression %.*q uses %s, which is not supported", maxQuoted, java, t.lacking)
	}
	tree, err := syntax.Parse(t.out.String(), syntax.Perl)
	if cause, ok := errors.AsType[*syntax.Error](err); ok {
		// The rest of the error would quote the translation.
		return nil, problem.New(problem.Invalid, "invalid regular expression %.*q: %s", maxQuoted, java, cause.Code)
	}
	if steps(tree) > t.out.Len()+maxRepeatedSteps {
		return nil, problem.New(problem.Invalid,
			"the counted repeats of the regular expression %.*q come to more than %d steps", maxQuoted, java, maxRepeatedSteps)
	}
	return regexp.Compile(t.out.String())
}

// steps estimates the length of the program that a tree compiles to.
func steps(tree *syntax.Regexp) int {
	n := 0
	for _, part := range tree.Sub {
		n += steps(part)
	}
	switch tree.Op {
	case syntax.OpLiteral:
		return len(tree.Rune)
	case syntax.OpRepeat:
		return n * max(tree.Min, tree.Max, 1)
	}
	return max(n, 1)
}

// translator rewrites Java's syntax as Go's. It passes malformed text on, for Go to refuse.
type translator struct {
	rest    string
	out     strings.Builder
	flags   []regexFlags // of each open group
	classes int          // open brackets
	lacking string       // a feature that Go's engine does not have
}

// regexFlags are the flags that decide what . and $ become.
type regexFlags struct{ dotAll, multiline, unixLines bool }

const lineBreaks = `\n\r\x{85}\x{2028}\x{2029}`

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	c, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return c
}

func (t *translator) step() {
	flags := t.flags[len(t.flags)-1]
	switch c := t.next(); {
	case c == '\\':
		t.escape()
	case c == '[':
		t.openClass()
	case t.classes > 0:
		t.classMember(c)
	case c == '(':
		t.openGroup()
	case c == ')':
		t.flags = t.flags[:max(len(t.flags)-1, 1)]
		t.out.WriteRune(c)
	case c == '.' && !flags.dotAll && !flags.unixLines:
		t.out.WriteString(`[^` + lineBreaks + `]`)
	case c == '$' && !flags.multiline:
		t.endOfText()
	case strings.ContainsRune("*+?}", c) && strings.HasPrefix(t.rest, "+"):
		t.lacking = "a possessive quantifier"
	default:
		t.out.WriteRune(c)
	}
}

// endOfText also matches before a last line break, as Java's does. Without
// look-ahead, that line break becomes part of the match.
func (t *translator) endOfText() {
	if t.flags[len(t.flags)-1].unixLines {
		t.out.WriteString(`(?:\n?\z)`)
	} else {
		t.out.WriteString(`(?:(?:\r\n|[` + lineBreaks + `])?\z)`)
	}
}

// openClass flattens a class within a class, which Java takes as their union.
func (t *translator) openClass() {
	negated := t.accept("^")
	switch t.classes++; {
	case t.classes > 1 && negated:
		t.lacking = "a negated class within a class"
	case negated:
		t.out.WriteString("[^")
	case t.classes == 1:
		t.out.WriteString("[")
	}
	if t.accept("]") {
		t.literal(']')
	} else if t.accept("-") {
		t.literal('-')
	}
}

func (t *translator) classMember(c rune) {
	switch {
	case c == '&' && t.accept("&"):
		t.lacking = "an intersection of classes (&&)"
	case c == ']':
		if t.classes--; t.classes == 0 {
			t.out.WriteRune(c)
		} else if t.accept("-") {
			t.literal('-')
		}
	case c == '-' && !strings.HasPrefix(t.rest, "]") && !strings.HasPrefix(t.rest, "["):
		t.out.WriteRune(c)
	default:
		t.literal(c)
	}
}

func (t *translator) openGroup() {
	t.flags = append(t.flags, t.flags[len(t.flags)-1])
	switch {
	case t.accept("?="), t.accept("?!"):
		t.lacking = "a look-ahead"
	case t.accept("?<="), t.accept("?<!"):
		t.lacking = "a look-behind"
	case t.accept("?>"):
		t.lacking = "an atomic group"
	case !strings.HasPrefix(t.rest, "?<") && t.accept("?"):
		t.setFlags()
	default:
		t.out.WriteByte('(')
	}
}

// setFlags reads the rest of (?flags) or (?flags:.
func (t *translator) setFlags() {
	flags := &t.flags[len(t.flags)-1]
	var kept []rune
	on := true
	for t.rest != "" && t.rest[0] != ')' && t.rest[0] != ':' {
		c := t.next()
		switch c {
		case '-':
			on = false
		case 's':
			flags.dotAll = on
		case 'm':
			flags.multiline = on
		case 'd':
			flags.unixLines = on
			continue
		case 'u': // Go always folds case by Unicode's rules
			continue
		case 'x', 'U':
			t.lacking = "the flag (?" + string(c) + ")"
		}
		kept = append(kept, c)
	}
	if strings.HasPrefix(t.rest, ")") {
		t.flags[len(t.flags)-2] = *flags // they last to the end of the enclosing group
	}
	t.out.WriteString("(?" + strings.TrimSuffix(string(kept), "-"))
}
