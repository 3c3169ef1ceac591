package portable

import (
	"iter"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"sync"
)

// A Stream is a sequence of random draws. It rests on ChaCha8, so the draws
// that an agent sees predict no others.
type Stream struct {
	source rand.ChaCha8
}

// NewStream starts the stream that key names.
func NewStream(key [32]byte) *Stream {
	s := new(Stream)
	s.source.Seed(key)
	return s
}

// Uint64 draws 64 bits.
func (s *Stream) Uint64() uint64 { return s.source.Uint64() }

// Float draws from [0, 1).
func (s *Stream) Float() float64 { return float64(float64(s.source.Uint64()>>11) / (1 << 53)) }

// Uniform draws from [low, high).
func (s *Stream) Uniform(low, high float64) float64 { return low + float64((high-low)*s.Float()) }

// Chance is true with probability p.
func (s *Stream) Chance(p float64) bool { return s.Float() < p }

// Below draws from 0 to n-1, with a bias under n/2**64.
func (s *Stream) Below(n int) int {
	high, _ := bits.Mul64(s.source.Uint64(), uint64(n))
	return int(high)
}

// Normal draws from the standard normal, by Marsaglia's polar method.
func (s *Stream) Normal() float64 {
	for {
		u, v := s.Uniform(-1, 1), s.Uniform(-1, 1)
		if r := float64(u*u) + float64(v*v); r > 0 && r < 1 {
			return float64(u * math.Sqrt(float64(-2*Log(r))/r))
		}
	}
}

var spareStreams = sync.Pool{New: func() any { return new(Stream) }}

// Normals fills draws with the first normal draws of the stream that key names, and allocates nothing.
func Normals(key [32]byte, draws []float64) {
	s := spareStreams.Get().(*Stream)
	s.source.Seed(key)
	for i := range draws {
		draws[i] = s.Normal()
	}
	spareStreams.Put(s)
}

// Successes yields which of n trials succeed, each with probability p, in time
// that follows the successes.
func (s *Stream) Successes(n int, p float64) iter.Seq[int] {
	return func(yield func(int) bool) {
		if 1-p >= 1 {
			return
		}
		logMiss := math.Inf(-1)
		if p < 1 {
			logMiss = Log(1 - p)
		}
		for trial := 0; ; trial++ {
			misses := Log(1-s.Float()) / logMiss
			if misses >= float64(n-trial) {
				return
			}
			trial += int(misses)
			if !yield(trial) {
				return
			}
		}
	}
}

// Perm returns 0 to n-1 in random order.
func (s *Stream) Perm(n int) []int {
	order := make([]int, n)
	for i := range order {
		j := s.Below(i + 1)
		order[i], order[j] = order[j], i
	}
	return order
}

// A Deck deals 0 to n-1 in random order, in time and memory that follow the
// cards dealt.
type Deck struct {
	stream *Stream
	left   int
	moved  map[int]int
}

// Deck shuffles n cards.
func (s *Stream) Deck(n int) *Deck { return &Deck{stream: s, left: n, moved: map[int]int{}} }

// Clone returns a deck that deals the same cards from here on.
func (d *Deck) Clone() *Deck { return &Deck{new(*d.stream), d.left, maps.Clone(d.moved)} }

// Left counts the cards not yet dealt.
func (d *Deck) Left() int { return d.left }

// Deal takes the next card, of which there must be one.
func (d *Deck) Deal() int {
	i := d.stream.Below(d.left)
	card := d.at(i)
	d.left--
	d.moved[i] = d.at(d.left)
	return card
}

func (d *Deck) at(i int) int {
	if card, ok := d.moved[i]; ok {
		return card
	}
	return i
}
