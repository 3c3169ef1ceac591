package report

import "luca/record"

// Describe gives the words by which the leaderboard knows one of the report's groups.
func (r *Report) Describe(g *record.Group) (agent, condition string) {
	key := g.Key()
	for _, s := range r.sheets {
		for _, c := range s.conditions {
			for _, e := range c.entries {
				if e.Agent == g.Agent && e.PromptHash == g.PromptHash && e.Key() == key {
					return e.label, s.name(s.conditions, "").title(c)
				}
			}
		}
	}
	return shorten(g.Agent, maxName), ""
}
