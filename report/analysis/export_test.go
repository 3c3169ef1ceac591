package analysis

import "luca/record"

// Mean estimates the mean of scores that lie in [0, 1].
func Mean(scores []float64) Estimate { return Sample{Values: scores}.Mean() }

// Differences is a sample of differences between scores, on seeds from 0.
func Differences(values []float64) Sample {
	s := Sample{Values: values, Signed: true, limit: &[2]float64{-1, 1}}
	for seed := range values {
		s.Instances = append(s.Instances, record.Instance{Seed: int64(seed)})
	}
	return s
}

// Difference estimates the mean of Differences.
func Difference(values []float64) Estimate { return Differences(values).Mean() }
