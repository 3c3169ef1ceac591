package bayes

func tune(_ string, value float64) float64 { return value }
