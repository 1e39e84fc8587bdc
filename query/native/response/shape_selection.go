package response

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/exec"
	"github.com/hengedb/henge/query/plan"
	"github.com/hengedb/henge/segments/vector"
)

// Selection is a select query's answer: events for each bucket, and the paging
// identifiers that lead on from the last of them.
type Selection struct {
	Dimensions, Metrics []Renamed // none means all that a row's segment has
	Virtual             []string  // are never among those
	Descending          bool
	After               []plan.Place
	Bucketer            *chrono.Bucketer // nil for one bucket, stamped with its first row's time
	Start               int64            // stamps an answer without rows
}

// Renamed is a column with its name in the answer.
type Renamed struct{ Name, Column string }

// selected is how far a Selection has been written.
type selected struct {
	passed              map[string]int // by segment
	bucket              int64
	events              int // of the open bucket
	dimensions, metrics map[string]bool

	rows   *vector.Table // that fields are from
	fields []field
}

func (s Selection) write(w *Writer, page *exec.Page) {
	if w.selected == nil {
		w.selected = &selected{passed: map[string]int{}, dimensions: map[string]bool{}, metrics: map[string]bool{}}
		for _, place := range s.After {
			w.selected.passed[place.Segment] = place.Passed
		}
	}
	state, times := w.selected, page.Rows.Column(vector.TimeColumn).Longs
	for row := page.From; row < page.To && w.err == nil; row++ {
		bucket := times[row]
		if s.Bucketer != nil {
			bucket = s.Bucketer.Bucket(bucket).Start
		}
		if state.events > 0 && s.Bucketer != nil && bucket != state.bucket {
			s.closeBucket(w)
		}
		if state.events == 0 {
			state.bucket = bucket
			openBucket(w, bucket)
		}
		if state.rows != page.Rows {
			s.findFields(state, page)
		}
		w.next(state.events)
		state.events++
		state.passed[page.Segment] = page.Passed[row]
		w.text(`{"segmentId":`)
		w.buffer = append(appendString(w.buffer, page.Segment), `,"offset":`...)
		w.buffer = append(s.appendOffset(w.buffer, page.Passed[row]), `,"event":{"timestamp":`...)
		w.timestamp(times[row])
		w.row("", state.fields, row, "}}")
		if row == page.From {
			for _, segment := range page.Finished {
				delete(state.passed, segment)
			}
		}
	}
}

func (s Selection) findFields(state *selected, page *exec.Page) {
	dimensions, metrics := s.Dimensions, s.Metrics
	for _, name := range page.Rows.Names {
		switch isDimension := slices.Contains(page.Dimensions, name); {
		case name == vector.TimeColumn || slices.Contains(s.Virtual, name):
		case isDimension && len(s.Dimensions) == 0:
			dimensions = append(dimensions, Renamed{name, name})
		case !isDimension && len(s.Metrics) == 0:
			metrics = append(metrics, Renamed{name, name})
		}
	}
	state.rows, state.fields = page.Rows, nil
	taken := map[string]bool{"timestamp": true}
	add := func(columns []Renamed, seen map[string]bool) {
		for _, column := range columns {
			if seen[column.Name] = true; !taken[column.Name] {
				taken[column.Name] = true
				prefix := append(appendString([]byte{','}, column.Name), ':')
				state.fields = append(state.fields, field{prefix: prefix, column: page.Rows.Column(column.Column)})
			}
		}
	}
	add(dimensions, state.dimensions)
	add(metrics, state.metrics)
}

func (s Selection) appendOffset(dst []byte, passed int) []byte {
	if s.Descending {
		return strconv.AppendInt(dst, int64(-passed), 10)
	}
	return strconv.AppendInt(dst, int64(passed-1), 10)
}

func openBucket(w *Writer, start int64) {
	w.element(`{"timestamp":`)
	w.timestamp(start)
	w.text(`,"result":{"events":[`)
}

func (s Selection) closeBucket(w *Writer) {
	state := w.selected
	w.text(`],"pagingIdentifiers":{`)
	for i, segment := range slices.Sorted(maps.Keys(state.passed)) {
		w.next(i)
		w.buffer = s.appendOffset(append(appendString(w.buffer, segment), ':'), state.passed[segment])
	}
	list := func(opening string, names map[string]bool) {
		w.text(opening)
		for i, name := range slices.Sorted(maps.Keys(names)) {
			w.next(i)
			w.buffer = appendString(w.buffer, name)
		}
	}
	list(`},"dimensions":[`, state.dimensions)
	list(`],"metrics":[`, state.metrics)
	w.text("]}}")
	state.events = 0
}

// finish gives an answer without rows no identifiers, which is how clients know the end.
func (s Selection) finish(w *Writer) {
	if w.selected == nil {
		w.selected = new(selected)
		openBucket(w, s.Start)
	}
	s.closeBucket(w)
}
