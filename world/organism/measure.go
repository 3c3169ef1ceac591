package organism

import (
	"encoding/binary"
	"math"

	"luca/world"
	"luca/world/portable"
)

// An Instrument takes noisy measurements of one instance.
type Instrument struct {
	in             *Instance
	key            world.Key
	readoutNoise   Profile
	phenotypeNoise float64
	runs           map[string]int64 // by fingerprint
}

// Trial is one measurement.
type Trial struct {
	Doses   []Dose
	Exact   Profile
	Reading Profile
	Settled bool
}

// NewInstrument prepares to measure an instance with the noise that c gives.
func NewInstrument(c Config, in *Instance) *Instrument {
	b := &Instrument{in: in, key: in.key.For("noise"), phenotypeNoise: float64(2 * c.Noise), runs: map[string]int64{}}
	// Independent noise on each gene of a readout is one normal draw on their sum.
	for i := range in.Phenotypes {
		squares := 0.0
		for _, t := range in.Phenotypes[i].Terms {
			squares += float64(t.Weight * t.Weight)
		}
		b.readoutNoise[i] = float64(c.GeneNoise() * math.Sqrt(squares))
	}
	return b
}

// fingerprint identifies doses that are in the order of their targets.
func fingerprint(doses []Dose) string {
	var room [64]byte
	text := room[:0]
	for _, dose := range doses {
		text = append(binary.BigEndian.AppendUint32(text, uint32(dose.Target)), dose.Verb...)
	}
	return string(text)
}

// Measure runs doses, which must be in the order of their targets. The noise
// depends on them and on how often they have been run, so agents that do the
// same experiment see the same numbers.
func (b *Instrument) Measure(doses []Dose) Trial {
	id := fingerprint(doses)
	var noise [2 * NumPhenotypes]float64
	portable.Normals(b.key.For(id, b.runs[id]), noise[:])
	b.runs[id]++

	b.in.mu.Lock()
	state, settled := b.in.solver.Settle(b.in.Rest, doses...)
	sums := b.in.readoutSums(state)
	b.in.mu.Unlock()
	trial := Trial{Doses: doses, Exact: b.in.respond(sums), Settled: settled}
	for i := range sums {
		sums[i] += float64(b.readoutNoise[i] * noise[i])
	}
	for i, value := range b.in.respond(sums) {
		trial.Reading[i] = round(portable.Clamp(value+float64(b.phenotypeNoise*noise[NumPhenotypes+i]), 0, 1))
	}
	return trial
}

func (b *Instrument) hasMeasured(task Task) bool { return b.runs[fingerprint(task.Doses[:])] > 0 }

// round keeps the four decimals that agents see.
func round(x float64) float64 { return math.Round(float64(x*1e4)) / 1e4 }

func (p Profile) rounded() Profile { return Profile{round(p[0]), round(p[1]), round(p[2])} }
