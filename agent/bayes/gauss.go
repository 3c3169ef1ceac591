package bayes

import "math"

// A target has up to three verbs, so its effects on one phenotype are a vec.
// These fixed-size types stay off the heap, in the loops that take most of the time.
type (
	vec [3]float64
	mat [3]vec
)

func (a vec) plus(k float64, b vec) vec { return vec{a[0] + k*b[0], a[1] + k*b[1], a[2] + k*b[2]} }

func (a vec) dot(b vec) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func diagonal(x float64) mat { return mat{{x, 0, 0}, {0, x, 0}, {0, 0, x}} }

// add adds k·n.
func (m *mat) add(k float64, n *mat) {
	for i := range m {
		m[i][0] += k * n[i][0]
		m[i][1] += k * n[i][1]
		m[i][2] += k * n[i][2]
	}
}

// addOuter adds k·v·vᵀ.
func (m *mat) addOuter(k float64, v vec) {
	for i := range m {
		m[i][0] += k * v[i] * v[0]
		m[i][1] += k * v[i] * v[1]
		m[i][2] += k * v[i] * v[2]
	}
}

func (m *mat) apply(v vec) vec {
	return vec{
		m[0][0]*v[0] + m[0][1]*v[1] + m[0][2]*v[2],
		m[1][0]*v[0] + m[1][1]*v[1] + m[1][2]*v[2],
		m[2][0]*v[0] + m[2][1]*v[1] + m[2][2]*v[2],
	}
}

// invert inverts a positive definite matrix in place, and returns the determinant
// that it had. It factors it as LDLᵀ, since cofactors lose too many digits.
func (m *mat) invert() (det float64) {
	const least = 1e-12
	d0 := max(m[0][0], least)
	k0 := 1 / d0
	a, b := m[0][1]*k0, m[0][2]*k0
	d1 := max(m[1][1]-a*m[0][1], least)
	k1 := 1 / d1
	c := (m[1][2] - a*m[0][2]) * k1
	d2 := max(m[2][2]-b*m[0][2]-c*c*d1, least)
	k2 := 1 / d2
	e := a*c - b
	x := -a*k1 - c*e*k2
	*m = mat{{k0 + a*a*k1 + e*e*k2, x, e * k2}, {x, k1 + c*c*k2, -c * k2}, {e * k2, -c * k2, k2}}
	return d0 * d1 * d2
}

// root returns the lower Cholesky factor of a covariance, which may be singular.
func (m *mat) root() (l mat) {
	for i := range m {
		for j := range i + 1 {
			rest := m[i][j] - l[i].dot(l[j])
			if i == j {
				l[i][i] = math.Sqrt(max(rest, 1e-12))
			} else {
				l[i][j] = rest / l[j][j]
			}
		}
	}
	return l
}

// raise lifts the eigenvalues of a symmetric matrix to at least floor, by Jacobi rotations.
func (m *mat) raise(floor float64) {
	a, axes := *m, diagonal(1)
	for turn := range 12 {
		i, j, k := turn%3, (turn+1)%3, (turn+2)%3
		if math.Abs(a[i][j]) < 1e-3*floor {
			continue
		}
		theta := (a[j][j] - a[i][i]) / (2 * a[i][j])
		t := math.Copysign(1, theta) / (math.Abs(theta) + math.Sqrt(theta*theta+1))
		c := 1 / math.Sqrt(t*t+1)
		s := t * c
		a[i][i], a[j][j] = a[i][i]-t*a[i][j], a[j][j]+t*a[i][j]
		a[i][k], a[j][k] = c*a[i][k]-s*a[j][k], s*a[i][k]+c*a[j][k]
		a[i][j], a[j][i], a[k][i], a[k][j] = 0, 0, a[i][k], a[j][k]
		axes[i], axes[j] = vec{}.plus(c, axes[i]).plus(-s, axes[j]), vec{}.plus(s, axes[i]).plus(c, axes[j])
	}
	*m = mat{}
	for i, axis := range axes {
		m.addOuter(max(a[i][i], floor), axis)
	}
}

// A normal is a Gaussian by its moments.
type normal struct {
	mean vec
	cov  mat
}

// A factor is exp(shift·x − xᵀ·precision·x/2): a Gaussian that may be flat.
type factor struct {
	shift     vec
	precision mat
}

func (f *factor) add(k float64, g *factor) {
	f.shift = f.shift.plus(k, g.shift)
	f.precision.add(k, &g.precision)
}

// normal also returns the determinant of the precision.
func (f *factor) normal() (n normal, det float64) {
	n.cov = f.precision
	det = n.cov.invert()
	n.mean = n.cov.apply(f.shift)
	return n, det
}

func (n *normal) factor() (f factor) {
	f.precision = n.cov
	f.precision.invert()
	f.shift = f.precision.apply(n.mean)
	return f
}

// An accumulator gathers the moments of a mixture.
type accumulator struct {
	weight float64
	first  vec
	second mat
}

func (b *accumulator) add(weight float64, n *normal) {
	b.weight += weight
	b.first = b.first.plus(weight, n.mean)
	b.second.add(weight, &n.cov)
	b.second.addOuter(weight, n.mean)
}

func (b *accumulator) normal() (n normal) {
	k := 1 / max(b.weight, tiny)
	n.mean = vec{}.plus(k, b.first)
	n.cov.add(k, &b.second)
	n.cov.addOuter(-1, n.mean)
	return n
}

// tiny keeps a weight from vanishing, with room to multiply two of them.
const tiny = 1e-140

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// logit is finite for the 0 and the 1 that rounding to four decimals gives.
func logit(y float64) float64 {
	y = min(max(y, 3e-5), 1-3e-5)
	return math.Log(y / (1 - y))
}

func density(u float64) float64 { return math.Exp(-u*u/2) / math.Sqrt(2*math.Pi) }

func below(u float64) float64 { return math.Erfc(-u/math.Sqrt2) / 2 }

// A scalar is a Gaussian of one dimension.
type scalar struct{ mean, variance float64 }

func (s scalar) within(low, high float64) float64 {
	sd := math.Sqrt(s.variance)
	return below((high-s.mean)/sd) - below((low-s.mean)/sd)
}

// split returns the chance of lying within an interval, and the moments within it and without.
func (s scalar) split(low, high float64) (chance float64, within, without scalar) {
	sd := math.Sqrt(s.variance)
	a, b := (low-s.mean)/sd, (high-s.mean)/sd
	chance = min(max(s.within(low, high), 1e-9), 1-1e-9)
	first, second := density(a)-density(b), a*density(a)-b*density(b)
	part := func(mass, sign float64) scalar {
		u := sign * first / mass
		return scalar{s.mean + sd*u, s.variance * max(1+sign*second/mass-u*u, 1e-3)}
	}
	return chance, part(chance, 1), part(1-chance, -1)
}

// respond returns the moments of sigmoid(z) and its mean slope, by Gauss–Hermite quadrature.
func (s scalar) respond() (y scalar, slope float64) {
	sd := math.Sqrt(s.variance)
	for _, node := range [...]struct{ at, weight float64 }{{-2.857, .01126}, {-1.3556, .22207}, {0, .53334}, {1.3556, .22207}, {2.857, .01126}} {
		v := sigmoid(s.mean + sd*node.at)
		y.mean += node.weight * v
		y.variance += node.weight * v * v
		slope += node.weight * v * node.at
	}
	y.variance = max(y.variance-y.mean*y.mean, 0)
	return y, slope / sd
}

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	var odd float64
	i := 0
	for ; i+1 < len(a); i += 2 {
		sum += a[i] * b[i]
		odd += a[i+1] * b[i+1]
	}
	if i < len(a) {
		sum += a[i] * b[i]
	}
	return sum + odd
}
