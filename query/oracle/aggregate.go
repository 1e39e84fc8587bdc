package oracle

import (
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"
)

// record is a row as a query sees it.
type record struct {
	columns
	time, exactTime int64
}

// estimate is a number that need only be close.
type estimate struct{ value, tolerance float64 }

// aggregator computes a value from a group's records, which are in input order.
type aggregator func([]record) any

var typedAggregator = regexp.MustCompile(`^(long|float|double|string)(\w+)$`)

func readAggregator(a object) aggregator {
	switch a["type"] {
	case "count":
		return func(records []record) any { return int64(len(records)) }
	case "cardinality":
		return func(records []record) any { return cardinality(a, records) }
	case "hyperUnique", "HLLSketchBuild", "thetaSketch":
		return func(records []record) any { return distinct(a, records) }
	case "quantilesDoublesSketch":
		return func(records []record) any { return int64(len(doubles(a, records))) }
	case "variance":
		return func(records []record) any { return variance(doubles(a, records), a["estimator"] == "population") }
	case "expression": // the generator's one counts the values that are not null
		return func(records []record) any { return int64(len(fieldValues(list(a["fields"])[0], records))) }
	case "filtered":
		inner, passes := readAggregator(child(a["aggregator"])), readFilter(a["filter"])
		return func(records []record) any {
			return inner(slices.DeleteFunc(slices.Clone(records), func(r record) bool { return passes(r.columns) != yes }))
		}
	}
	parts := typedAggregator.FindStringSubmatch(text(a["type"]))
	cast, operation := casts[parts[1]], parts[2]
	input := func(c columns) any { return c(text(a["fieldName"])) }
	if a["expression"] != nil {
		input = findFormula(a["expression"])
	}
	return func(records []record) any {
		if operation == "First" || operation == "Last" || operation == "Any" {
			return cast(edge(records, input, operation == "Last"))
		}
		var values []any
		for _, r := range records {
			for _, v := range each(input(r.columns)) {
				if cast(v) != nil {
					values = append(values, cast(v))
				}
			}
		}
		return fold(operation, values, cast)
	}
}

func edge(records []record, input func(columns) any, last bool) any {
	if len(records) == 0 {
		return nil
	}
	best := records[0]
	for _, r := range records {
		if last == (r.exactTime >= best.exactTime) {
			best = r
		}
	}
	if several, ok := input(best.columns).([]string); ok {
		return "[" + strings.Join(several, ", ") + "]"
	}
	return input(best.columns)
}

func fold(operation string, values []any, cast func(any) any) any {
	if len(values) == 0 {
		return nil
	}
	_, whole := values[0].(int64)
	switch {
	case slices.ContainsFunc(values, isNaN):
		return cast(math.NaN())
	case operation == "Min":
		return slices.MinFunc(values, compareNumbers)
	case operation == "Max":
		return slices.MaxFunc(values, compareNumbers)
	case whole:
		var sum int64
		for _, v := range values {
			sum += v.(int64)
		}
		return sum
	case operation == "Mean":
		return sum(values, float64(len(values)), cast)
	}
	return sum(values, 1, cast)
}

// sum is exact if no order of adding could have rounded it.
func sum(values []any, divisor float64, cast func(any) any) any {
	total, size, lowestBit := 0.0, 0.0, math.Inf(1)
	for _, v := range values {
		x := toDouble(v).(float64)
		total, size = total+x, size+math.Abs(x)
		if fraction, exponent := math.Frexp(math.Abs(x)); x != 0 {
			lowestBit = min(lowestBit, math.Ldexp(1, exponent-53+bits.TrailingZeros64(uint64(fraction*(1<<53)))))
		}
	}
	if size/lowestBit < 1<<53 || math.IsInf(size, 0) {
		return cast(total / divisor)
	}
	if _, isFloat := values[0].(float32); isFloat {
		return estimate{total / divisor, size / divisor * 1e-6}
	}
	return estimate{total / divisor, size / divisor * 1e-10}
}

func cardinality(a object, records []record) estimate {
	seen := map[any]bool{}
	for _, r := range records {
		var row []any
		for _, field := range list(a["fields"]) {
			cell := r.columns(text(field))
			row = append(row, cell)
			for _, v := range each(cell) {
				if v != nil && a["byRow"] != true {
					seen[v] = true
				}
			}
		}
		if a["byRow"] == true {
			seen[fmt.Sprintf("%#v", row)] = true
		}
	}
	const fiveStandardErrors = 0.06
	return estimate{float64(len(seen)), fiveStandardErrors * float64(len(seen))}
}

// fieldValues is each value, other than null, that the records have in a column.
func fieldValues(field any, records []record) (values []any) {
	for _, r := range records {
		values = append(values, each(r.columns(text(field)))...)
	}
	return slices.DeleteFunc(values, func(v any) bool { return v == nil })
}

func doubles(a object, records []record) (numbers []float64) {
	for _, v := range fieldValues(a["fieldName"], records) {
		if x, isNumber := toDouble(v).(float64); isNumber {
			numbers = append(numbers, x)
		}
	}
	return numbers
}

// distinct allows five standard errors, and for the few registers of hyperUnique some collisions.
func distinct(a object, records []record) any {
	seen := map[any]bool{}
	for _, v := range fieldValues(a["fieldName"], records) {
		if v != "" || a["type"] == "hyperUnique" {
			seen[v] = true
		}
	}
	switch n := float64(len(seen)); {
	case a["type"] == "hyperUnique":
		return estimate{n, 0.115*n + min(n, 2)}
	case a["type"] == "HLLSketchBuild":
		return estimate{n, 0.081 * n}
	case n > 16384:
		return estimate{n, 0.039 * n}
	default:
		return n
	}
}

func variance(numbers []float64, population bool) any {
	if len(numbers) == 0 {
		return nil
	}
	n, mean, squares := float64(len(numbers)), 0.0, 0.0
	for _, x := range numbers {
		mean += x / n
	}
	for _, x := range numbers {
		squares += (x - mean) * (x - mean)
	}
	if !population {
		n = max(1, n-1)
	}
	return estimate{squares / n, 1e-9*squares/n + 1e-20*mean*mean}
}

var arithmetic = map[any]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b },
	"-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b },
	"/": func(a, b float64) float64 {
		if b == 0 {
			return 0
		}
		return a / b
	},
	"quotient": func(a, b float64) float64 { return a / b },
}

func postAggregate(p, row object) any {
	var operands []any
	for _, field := range list(p["fields"]) {
		operands = append(operands, postAggregate(child(field), row))
	}
	switch p["type"] {
	case "fieldAccess":
		return row[text(p["fieldName"])]
	case "constant":
		return literal(p["value"])
	case "arithmetic":
		if slices.Contains(operands, nil) {
			return nil
		}
		result := toDouble(operands[0]).(float64)
		for _, operand := range operands[1:] {
			result = arithmetic[p["fn"]](result, toDouble(operand).(float64))
		}
		return result
	}
	parts := typedAggregator.FindStringSubmatch(text(p["type"]))
	var best any
	for _, operand := range operands {
		if v := casts[parts[1]](operand); v != nil && (best == nil || compare("", v, best) > 0 == (parts[2] == "Greatest")) {
			best = v
		}
	}
	return best
}
