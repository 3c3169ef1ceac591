package organism

// Footprint is a generous estimate of the bytes that an episode holds when it
// opens, by which a server rations its memory.
func (c *Condition) Footprint() int64 {
	edges := c.Genes*c.perGene(c.InterProbability()) + 5*c.perGene(c.IntraDensity) + 3*c.NumFeedForward() + 2*c.NumFeedback()
	return int64(8192 + 700*c.Genes + 48*edges + 2*len(c.file))
}
