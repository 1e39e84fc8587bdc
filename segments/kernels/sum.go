package kernels

// sumLanes is how many running sums there are. Floating-point addition depends
// on order, so the twin keeps the same lanes as the registers do.
const sumLanes = 16

// SumLongs adds the values, wrapping on overflow.
func SumLongs(values []int64) int64 {
	var lanes [sumLanes]int64
	done := sumLongsVector(&lanes, values)
	return sumGo(&lanes, values[done:])
}

// SumDoubles adds the values.
func SumDoubles(values []float64) float64 {
	var lanes [sumLanes]float64
	done := sumDoublesVector(&lanes, values)
	return sumGo(&lanes, values[done:])
}

func sumGo[T int64 | float64](lanes *[sumLanes]T, values []T) T {
	for i, value := range values {
		lanes[i%sumLanes] += value
	}
	var sum T
	for _, lane := range lanes {
		sum += lane
	}
	return sum
}
