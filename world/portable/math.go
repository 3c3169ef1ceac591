// Package portable has arithmetic and randomness that give the same bits on
// every CPU, which package math does not promise.
//
// Go may fuse x*y+z into one instruction with a different rounding. Code that
// must be portable prevents that by converting each product: float64(x*y) + z.
// A test reads the compiled arm64 code of the worlds and baselines to be sure.
package portable

import "math"

const (
	ln2Hi = 6.93147180369123816490e-01 // the leading 32 bits of ln 2, so multiples are exact
	ln2Lo = 1.90821492927058770002e-10
)

// Exp returns e**x to within a few units in the last place.
func Exp(x float64) float64 {
	if x > 710 {
		return math.Inf(1)
	}
	if x < -746 {
		return 0
	}
	k := math.Floor(float64(x*math.Log2E) + 0.5)
	r := x - float64(k*ln2Hi) - float64(k*ln2Lo)
	// Horner's rule on the Taylor series, unrolled so that neighbouring calls overlap in the CPU.
	term := func(sum, reciprocal float64) float64 { return 1 + float64(sum*float64(r*reciprocal)) }
	sum := term(term(term(term(term(term(1, 1./13), 1./12), 1./11), 1./10), 1./9), 1./8)
	sum = term(term(term(term(term(term(term(sum, 1./7), 1./6), 1./5), 1./4), 1./3), 1./2), 1)
	if math.Abs(k) < 1000 { // where scaling is exact, and a product is quicker than Ldexp
		return float64(sum * math.Float64frombits(uint64(1023+int(k))<<52))
	}
	return math.Ldexp(sum, int(k))
}

// Log returns the natural logarithm of a positive, finite x.
func Log(x float64) float64 {
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, e = m+m, e-1
	}
	// ln m = 2 atanh(s), and |s| < 0.172 makes the series short.
	s := (m - 1) / (m + 1)
	s2 := float64(s * s)
	term := func(sum, c float64) float64 { return float64(sum*s2) + c }
	sum := term(term(term(term(term(2./21, 2./19), 2./17), 2./15), 2./13), 2./11)
	sum = term(term(term(term(term(sum, 2./9), 2./7), 2./5), 2./3), 2)
	return float64(float64(e)*math.Ln2) + float64(s*sum)
}

// Sigmoid returns 1/(1+e**-x).
func Sigmoid(x float64) float64 { return 1 / (1 + Exp(-x)) }

// Logit inverts Sigmoid, for p strictly between 0 and 1.
func Logit(p float64) float64 { return Log(p / (1 - p)) }

// Tanh returns the hyperbolic tangent of x, with an absolute error near 1e-16.
func Tanh(x float64) float64 { return 1 - 2/(1+Exp(float64(2*x))) }

// Atanh inverts Tanh, for y strictly between -1 and 1.
func Atanh(y float64) float64 { return float64(Log((1+y)/(1-y)) / 2) }

// Clamp limits x to [low, high].
func Clamp(x, low, high float64) float64 { return min(max(x, low), high) }
