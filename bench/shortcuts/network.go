package main

import (
	"math"
	"math/rand/v2"
)

const hidden = 24

// A network has one tanh layer. It is trained by Adam, on gradients that its user supplies.
type network struct {
	inputs, outputs                  int
	weights, gradient, first, second []float64 // the last two are Adam's moments
	steps                            float64
}

func newNetwork(inputs, outputs int, dice *rand.Rand) *network {
	size := hidden*(inputs+1) + outputs*(hidden+1)
	n := &network{inputs: inputs, outputs: outputs, gradient: make([]float64, size), first: make([]float64, size), second: make([]float64, size)}
	for range size {
		n.weights = append(n.weights, 0.2*dice.NormFloat64())
	}
	return n
}

// layer applies the rows of weights, each of which ends with its bias.
func layer(weights, x []float64, rows int) []float64 {
	y := make([]float64, rows)
	for i := range y {
		row := weights[i*(len(x)+1):]
		y[i] = row[len(x)]
		for j, value := range x {
			y[i] += row[j] * value
		}
	}
	return y
}

// forward returns the outputs, and a function that takes the reward's slope in each.
func (n *network) forward(x []float64) (y []float64, backward func(slopes []float64)) {
	top := hidden * (n.inputs + 1)
	h := layer(n.weights, x, hidden)
	for i := range h {
		h[i] = math.Tanh(h[i])
	}
	return layer(n.weights[top:], h, n.outputs), func(slopes []float64) {
		var pull [hidden]float64
		for k, slope := range slopes {
			row := top + k*(hidden+1)
			n.gradient[row+hidden] += slope
			for i := range h {
				n.gradient[row+i] += slope * h[i]
				pull[i] += slope * n.weights[row+i] * (1 - h[i]*h[i])
			}
		}
		for i, slope := range pull {
			row := n.gradient[i*(n.inputs+1):]
			row[n.inputs] += slope
			for j, value := range x {
				row[j] += slope * value
			}
		}
	}
}

// ascend takes a step up the gradient, and clears it.
func (n *network) ascend(rate float64) {
	n.steps++
	first, second := 1-math.Pow(0.9, n.steps), 1-math.Pow(0.99, n.steps)
	for i, g := range n.gradient {
		n.first[i], n.second[i] = 0.9*n.first[i]+0.1*g, 0.99*n.second[i]+0.01*g*g
		n.weights[i] += rate * n.first[i] / first / (math.Sqrt(n.second[i]/second) + 1e-8)
	}
	clear(n.gradient)
}
