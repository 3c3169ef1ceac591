package analysis

// Mean estimates the mean of scores that lie in [0, 1].
func Mean(scores []float64) Estimate { return Sample{Values: scores}.Mean() }
