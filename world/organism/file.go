package organism

import (
	"encoding/json"
	"math"
)

// file is the organism format of the paper's authors. Pointers mark the numbers
// that must be present, since a missing one would silently read as 0.
type file struct {
	ID         any             `json:"id"` // written and never read, as is the seed
	Seed       any             `json:"seed"`
	Difficulty string          `json:"difficulty"`
	Genes      []fileGene      `json:"genes"`
	Modules    []fileModule    `json:"modules"`
	Signals    []fileSignal    `json:"signals"`
	Phenotypes []filePhenotype `json:"phenotypes"`
	Dynamics   fileDynamics    `json:"dynamics"`

	BaselineState   map[string]*float64 `json:"baseline_state"`
	ObservableGenes []string            `json:"observable_genes"`
	LatentGenes     []string            `json:"latent_genes"`

	Malfunctions    []fileFault           `json:"malfunctions"`
	HealthyBaseline map[string]*float64   `json:"healthy_baseline"`
	HealthyRanges   map[string][]*float64 `json:"healthy_phenotype_ranges"`
}

type fileGene struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type fileModule struct {
	ID    string   `json:"id"`
	Label string   `json:"label"`
	Genes []string `json:"gene_ids"`
}

type fileSignal struct {
	ID       string   `json:"id"`
	Label    string   `json:"label"`
	Targets  []string `json:"targets"`
	Mode     string   `json:"mode"`
	Strength *float64 `json:"strength"`
}

type filePhenotype struct {
	ID      string      `json:"id"`
	Label   string      `json:"label"`
	Readout fileReadout `json:"readout"`
}

type fileReadout struct {
	Type    string     `json:"type"`
	Genes   []string   `json:"depends_on"`
	Weights []*float64 `json:"weights"`
	Bias    *float64   `json:"bias"`
}

type fileDynamics struct {
	Type      string              `json:"type"`
	Noise     *float64            `json:"noise_sigma"`
	Steepness *float64            `json:"sigmoid_steepness"`
	Rule      map[string]fileRule `json:"rule"`
}

type fileRule struct {
	Bias   *float64    `json:"bias"`
	Inputs []fileInput `json:"inputs"`
}

type fileInput struct {
	Source string   `json:"src"`
	Weight *float64 `json:"weight"`
}

type fileFault struct {
	Type       string   `json:"type"`
	Target     string   `json:"target"`
	TargetName string   `json:"target_name"`
	Severity   *float64 `json:"severity"`
}

// relation repeats an edge of the rule. The authors' program expects the list,
// but it can disagree with the rule, so it is written and never read.
type relation struct {
	Source   string  `json:"src"`
	Target   string  `json:"dst"`
	Type     string  `json:"type"`
	Strength float64 `json:"strength"`
}

const (
	dynamicsType = "continuous_sigmoid"
	readoutType  = "sigmoid_weighted_sum"
	// lockBias is the bias by which the format holds a locked gene.
	lockBias = 20.0
)

func geneID(gene int) string { return "g_" + padded(gene+1) }

func geneIDs(genes []int) []string {
	ids := make([]string, len(genes))
	for i, gene := range genes {
		ids[i] = geneID(gene)
	}
	return ids
}

func stateByID(state []float64) map[string]*float64 {
	byID := make(map[string]*float64, len(state))
	for gene := range state {
		byID[geneID(gene)] = &state[gene]
	}
	return byID
}

// Marshal writes the organism in the format of the paper's authors, with
// nothing that identifies its seed.
func (o *Organism) Marshal() ([]byte, error) {
	f := file{
		ID: "organism", Seed: 0, Difficulty: o.Tier,
		Signals: []fileSignal{}, LatentGenes: []string{}, Malfunctions: []fileFault{},
		Dynamics:      fileDynamics{dynamicsType, &o.Noise, &o.Steepness, map[string]fileRule{}},
		BaselineState: stateByID(o.Rest), HealthyBaseline: stateByID(o.HealthyRest), HealthyRanges: map[string][]*float64{},
	}
	relations := f.writeGenes(o)
	for i, s := range o.Signals {
		f.Signals = append(f.Signals, fileSignal{"s_" + padded(i), s.Label, geneIDs(s.Targets), s.Mode(), &s.Strength})
	}
	f.writePhenotypes(o)
	if o.Fault != nil {
		f.writeFault(o)
	}
	return json.Marshal(struct {
		file
		Relations []relation `json:"relations"`
	}{f, relations})
}

func (f *file) writeGenes(o *Organism) []relation {
	relations := []relation{}
	for i, label := range o.Modules {
		f.Modules = append(f.Modules, fileModule{"m_" + padded(i), label, []string{}})
	}
	for i, gene := range o.Genes {
		f.Genes = append(f.Genes, fileGene{geneID(i), gene.Name})
	}
	for i, gene := range o.Genes {
		id, rule := f.Genes[i].ID, fileRule{&gene.Bias, make([]fileInput, len(gene.Inputs))}
		for j, input := range gene.Inputs {
			source := f.Genes[input.Gene].ID
			rule.Inputs[j] = fileInput{source, &gene.Inputs[j].Weight}
			relations = append(relations, relation{source, id, direction(input.Weight > 0), math.Abs(input.Weight)})
		}
		f.Dynamics.Rule[id] = rule
		f.Modules[gene.Module].Genes = append(f.Modules[gene.Module].Genes, id)
		if gene.Latent {
			f.LatentGenes = append(f.LatentGenes, id)
		}
	}
	return relations
}

func (f *file) writePhenotypes(o *Organism) {
	// The format's readouts use β, so any other gain goes into the numbers.
	gain := o.Gain / o.Steepness
	for i, p := range o.Phenotypes {
		readout := fileReadout{Type: readoutType, Bias: new(float64(gain * p.Bias))}
		for _, t := range p.Terms {
			readout.Genes, readout.Weights = append(readout.Genes, geneID(t.Gene)), append(readout.Weights, new(float64(gain*t.Weight)))
			if !o.Genes[t.Gene].Latent {
				f.ObservableGenes = append(f.ObservableGenes, geneID(t.Gene))
			}
		}
		f.Phenotypes = append(f.Phenotypes, filePhenotype{"p_" + padded(i), p.Label, readout})
		if o.Fault != nil {
			f.HealthyRanges[p.Label] = []*float64{&p.Healthy[0], &p.Healthy[1]}
		}
	}
}

func (f *file) writeFault(o *Organism) {
	fault := fileFault{Type: string(o.Fault.Type), TargetName: o.Name(o.Fault.Target)}
	if o.Fault.Type == Persist {
		fault.Target, fault.Severity = f.Signals[int(o.Fault.Target)-len(o.Genes)].ID, new(float64(ActivatedLevel))
	} else {
		fault.Target, fault.Severity = geneID(int(o.Fault.Target)), new(lockBias)
		bias := lockBias
		if o.Fault.Type == LockLow {
			bias = -lockBias
		}
		f.Dynamics.Rule[fault.Target] = fileRule{&bias, f.Dynamics.Rule[fault.Target].Inputs}
	}
	f.Malfunctions = append(f.Malfunctions, fault)
}
