package coordinator

import "time"

// history remembers how far the log had got at recent times. Followers keep one too, so a
// change of leader does not set the horizon back, and it rests on no clock but the local
// monotonic one.
type history struct {
	marks []mark
}

type mark struct {
	at    time.Time
	index uint64
}

// note records the applied index. About once in each horizonStep, it returns an index that
// was applied at least horizonLag ago; otherwise 0.
func (h *history) note(now time.Time, index uint64) (settled uint64) {
	if len(h.marks) == 0 || now.Sub(h.marks[len(h.marks)-1].at) >= horizonStep {
		h.marks = append(h.marks, mark{now, index})
	}
	for now.Sub(h.marks[0].at) >= horizonLag {
		settled, h.marks = h.marks[0].index, h.marks[1:]
	}
	return settled
}
