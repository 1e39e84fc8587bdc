package kernels

// Add sets dst[i] to a[i] + b[i]. Here and below, dst may be one of the operands.
func Add(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := addVector(dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] + b[i]
	}
}

// Subtract sets dst[i] to a[i] - b[i].
func Subtract(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := subtractVector(dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] - b[i]
	}
}

// Multiply sets dst[i] to a[i] * b[i].
func Multiply(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := multiplyVector(dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

// Divide sets dst[i] to a[i] / b[i].
func Divide(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := divideVector(dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] / b[i]
	}
}

// LongsToDoubles sets dst[i] to float64(src[i]).
func LongsToDoubles(dst []float64, src []int64) {
	src = src[:len(dst)]
	for i := longsToDoublesVector(dst, src); i < len(dst); i++ {
		dst[i] = float64(src[i])
	}
}
