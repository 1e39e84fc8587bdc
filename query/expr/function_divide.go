package expr

// DivideOrZero names the function that divides doubles from the left, giving 0
// for a zero divisor and null for a null. No expression's text can spell the
// name: it is for trees that are built directly.
const DivideOrZero = "divide or zero"

var divideFunctions = []function{
	{name: DivideOrZero, least: 2, most: many, build: strict(divideOrZero, asDouble)},
}

func divideOrZero(w *workspace, n int, args []*value) *value {
	out := w.result(asDouble, n, args...)
	for i := range out.present() {
		quotient := args[0].doubles[i]
		for _, divisor := range args[1:] {
			if quotient /= divisor.doubles[i]; divisor.doubles[i] == 0 {
				quotient = 0
			}
		}
		out.doubles[i] = quotient
	}
	return out
}
