package raftfsm

// writer is the last publish of one writer. A writer has one publish in flight at a time,
// so nobody waits for the outcome of an earlier one.
type writer struct {
	ID       string
	Sequence uint64
	Outcome  Outcome
}

// repeated returns the answer to a publish that may have been applied before.
func (s *State) repeated(p *Publish) (Outcome, bool) {
	last, known := s.writers.get(&writer{ID: p.Writer})
	switch {
	case known && p.Sequence == last.Sequence:
		return last.Outcome, true
	case known && p.Sequence < last.Sequence:
		return reject(Unknowable, "writer %s has gone on to publish %d", p.Writer, last.Sequence), true
	case !known && p.Begun < s.Forgotten:
		return reject(Unknowable, "outcomes up to index %d are no longer stored", s.Forgotten), true
	}
	return Outcome{}, false
}

func (s *State) storeOutcome(w *writer) {
	if last, known := s.writers.get(w); known {
		s.writersAged.delete(s.generation, last)
	}
	s.writers.set(s.generation, w)
	s.writersAged.set(s.generation, w)
	if s.writers.len() > maxWriters {
		oldest, _ := s.writersAged.first()
		s.writers.delete(s.generation, oldest)
		s.writersAged.delete(s.generation, oldest)
		s.Forgotten = oldest.Outcome.Index
	}
}
