package response

import "io"

// indenter lays out compact JSON that arrives in pieces. The libraries' indenters
// need a whole value, which a large scan would not fit in memory.
type indenter struct {
	out               io.Writer
	buffer            []byte
	depth             int
	opened            bool // the last byte began an array or an object
	inString, escaped bool
}

func (p *indenter) Write(compact []byte) (int, error) {
	p.buffer = p.buffer[:0]
	for _, c := range compact {
		if p.inString {
			p.buffer = append(p.buffer, c)
			p.inString, p.escaped = p.escaped || c != '"', !p.escaped && c == '\\'
		} else {
			p.punctuate(c)
		}
	}
	_, err := p.out.Write(p.buffer)
	return len(compact), err
}

func (p *indenter) punctuate(c byte) {
	closes := c == ']' || c == '}'
	if closes {
		p.depth--
	}
	if closes != p.opened { // an empty array stays on one line
		p.newLine()
	}
	p.buffer = append(p.buffer, c)
	p.opened, p.inString = c == '[' || c == '{', c == '"'
	switch {
	case p.opened:
		p.depth++
	case c == ':':
		p.buffer = append(p.buffer, ' ')
	case c == ',' || p.depth == 0:
		p.newLine()
	}
}

func (p *indenter) newLine() {
	p.buffer = append(p.buffer, '\n')
	for range p.depth {
		p.buffer = append(p.buffer, "  "...)
	}
}
