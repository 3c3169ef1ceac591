package organism

import (
	"slices"
	"strings"

	"luca/world"
)

// BriefFor leaves out the tasks that none of the scores rests on, and their tools.
func (c *Condition) BriefFor(scores []string) world.Brief {
	paid := func(names ...string) bool {
		return slices.ContainsFunc(scores, func(score string) bool { return slices.Contains(names, score) })
	}
	all := paid(world.Earned, world.Composite)
	p := prompt{Config: c.Config, Rewarded: true, Network: paid("network_f1")}
	p.Predict = c.Predict && (all || paid("prediction", "solved", "skill"))
	p.Rescue = c.Rescue && (all || paid("rescue", "rescue_first", "rescue_best", "collateral"))
	p.Diagnose = c.Diagnose && (all || paid("diagnosis") || p.Rescue) // which waits on a diagnosis

	offered := map[string]bool{
		ToolInfo: true, ToolExperiment: true, world.EndTool: true,
		ToolNextTask: p.Predict, ToolPredict: p.Predict, ToolDiagnose: p.Diagnose, ToolRescue: p.Rescue, ToolNetwork: p.Network,
	}
	brief := c.brief
	brief.Prompt = p.String()
	brief.Tools = slices.DeleteFunc(slices.Clone(brief.Tools), func(tool world.Tool) bool { return !offered[tool.Name] })
	for i := range brief.Tools {
		if tool := &brief.Tools[i]; !p.Rescue {
			tool.Description = strings.Replace(tool.Description, "; it unlocks "+ToolRescue, "", 1)
		}
	}
	return brief
}

// RevealingTools has the tool that poses a task. A task names genes that share a
// readout, and under published rules its answer brings a noiseless reading.
func (c *Condition) RevealingTools() []string { return []string{ToolNextTask} }
