// Package scope is what one query or write may use beyond its rows: the lookups
// as they were when it began, and JavaScript if the node allows it. A scope
// rides on the work's context, and a context without one allows nothing.
package scope

import "context"

// Scope is set by the node, never by a request.
type Scope struct {
	// Lookups returns the named lookup, or nil. It may itself be nil.
	Lookups    func(name string) *Lookup
	JavaScript bool
}

// Lookup is one version of a table of strings. It never changes.
type Lookup struct {
	Version uint64 // the same on every node, and never used for other entries
	Entries map[string]string
}

type key struct{}

// With returns a context that carries s.
func With(ctx context.Context, s Scope) context.Context { return context.WithValue(ctx, key{}, s) }

// Of returns the scope of a context.
func Of(ctx context.Context) Scope {
	s, _ := ctx.Value(key{}).(Scope)
	return s
}

// Checking returns a context for checking a spec that will run later, in a scope
// not yet known: every lookup exists and is empty. Nothing may be run in it.
func Checking() context.Context {
	return With(context.Background(), Scope{Lookups: func(string) *Lookup { return new(Lookup) }, JavaScript: true})
}

// Lookup returns the named lookup, or nil.
func (s Scope) Lookup(name string) *Lookup {
	if s.Lookups == nil {
		return nil
	}
	return s.Lookups(name)
}
