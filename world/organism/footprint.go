package organism

// Footprint is a generous estimate of the bytes that an episode holds when it
// opens, by which a server rations its memory.
func (c *Condition) Footprint() int64 {
	genes := float64(c.Genes)
	edges := genes * (genes*c.InterProbability() + 5*c.IntraDensity + 3*c.FFLFraction + 2*c.FeedbackFraction)
	return int64(8192+700*genes+48*edges) + 2*int64(len(c.file))
}
