package oracle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Check says how an answer to one of NewQuery's queries is wrong, or returns nil.
// Numbers must be spelled as Java spells them. Only estimates, and sums that the
// order of adding can round, may be merely close.
func (d *Dataset) Check(query, answer []byte) error {
	var got []any
	if err := decode(answer, &got); err != nil {
		return fmt.Errorf("the answer is not a JSON array: %w", err)
	}
	var parsed object
	if err := decode(query, &parsed); err != nil {
		return err
	}
	e := d.newEvaluation(parsed)
	if parsed["queryType"] == "scan" {
		return e.checkScan(got)
	}
	return match(e.answer(), got)
}

func decode(raw []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return decoder.Decode(target)
}

// asJSON gives what a cell decodes as.
func asJSON(cell any) any {
	switch cell.(type) {
	case nil, string:
		return cell
	case []string:
		return each(cell)
	}
	spelled := text(toString(cell))
	if spelled == "NaN" || strings.HasSuffix(spelled, "Infinity") {
		return spelled
	}
	return json.Number(spelled)
}

func match(want, got any) error {
	switch want := want.(type) {
	case []any:
		elements, isList := got.([]any)
		for i := range min(len(want), len(elements)) {
			if err := match(want[i], elements[i]); err != nil {
				return fmt.Errorf("[%d]%w", i, err)
			}
		}
		if !isList || len(want) != len(elements) {
			return fmt.Errorf(": want %d elements, got %d", len(want), len(elements))
		}
		return nil
	case object:
		for name, value := range want {
			if _, there := child(got)[name]; !there || len(want) != len(child(got)) {
				return fmt.Errorf(": want the fields %v, got %v", slices.Sorted(maps.Keys(want)), got)
			}
			if err := match(value, child(got)[name]); err != nil {
				return fmt.Errorf(".%s%w", name, err)
			}
		}
		return nil
	case estimate:
		if x, isNumber := toDouble(literal(got)).(float64); isNumber && math.Abs(x-want.value) <= want.tolerance {
			return nil
		}
	default:
		if asJSON(want) == got {
			return nil
		}
	}
	return fmt.Errorf(": want %#v, got %#v", want, got)
}

// checkScan takes any rows that could be the answer, since an unordered scan's
// depend on the segments. So do the columns that are null, unless they were named.
func (e *evaluation) checkScan(batches []any) error {
	got, err := e.scannedRows(batches)
	if err != nil {
		return err
	}
	records, ordered := e.inScanOrder(), e.query["order"] != "none"
	wanted := window(records, e.query["offset"], e.query["limit"])
	if len(got) != len(wanted) {
		return fmt.Errorf("want %d rows, got %d", len(wanted), len(got))
	}
	unused := map[string]int{}
	if !ordered {
		for _, r := range records {
			unused[e.scanRow(r)]++
		}
	}
	for i, row := range got {
		if ordered && row != e.scanRow(wanted[i]) {
			return fmt.Errorf("row %d: want %s, got %s", i, e.scanRow(wanted[i]), row)
		}
		if unused[row]--; !ordered && unused[row] < 0 {
			return fmt.Errorf("row %d is repeated, or not in the data: %s", i, row)
		}
	}
	return nil
}

func (e *evaluation) inScanOrder() []record {
	slices.SortStableFunc(e.records, func(a, b record) int { return cmp.Compare(a.time, b.time) })
	if e.query["order"] == "descending" {
		slices.Reverse(e.records)
	}
	return e.records
}

func (e *evaluation) scanRow(r record) string {
	names := list(e.query["columns"])
	if len(names) == 0 {
		names = append(each(allColumns), "__time")
		for _, column := range list(e.query["virtualColumns"]) {
			names = append(names, child(column)["name"])
		}
	}
	row := object{}
	for _, name := range names {
		row[text(name)] = asJSON(r.columns(text(name)))
	}
	return withoutNulls(row)
}

func withoutNulls(row object) string {
	maps.DeleteFunc(row, func(_ string, v any) bool { return v == nil })
	return string(must(json.Marshal(row)))
}

func (e *evaluation) scannedRows(batches []any) (rows []string, err error) {
	for i, batch := range batches {
		names, events := list(child(batch)["columns"]), list(child(batch)["events"])
		if asked := list(e.query["columns"]); len(asked) > 0 && !slices.Equal(names, asked) {
			return nil, fmt.Errorf("batch %d has the columns %v", i, names)
		}
		if len(events) == 0 || len(events) > integer(e.query["batchSize"]) {
			return nil, fmt.Errorf("batch %d has %d rows", i, len(events))
		}
		for _, event := range events {
			row := child(event)
			if e.query["resultFormat"] == "compactedList" && len(list(event)) == len(names) {
				row = object{}
				for k, value := range list(event) {
					row[text(names[k])] = value
				}
			}
			if len(row) != len(names) {
				return nil, fmt.Errorf("batch %d has the columns %v, and the row %v", i, names, event)
			}
			rows = append(rows, withoutNulls(row))
		}
	}
	return rows, nil
}
