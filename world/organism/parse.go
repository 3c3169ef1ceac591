package organism

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxNumber bounds a file's numbers, so that no sum of them overflows.
const maxNumber = 1e6

// Parse reads an organism in the format of the paper's authors. Its Rest is the
// file's own baseline, which may be a noisy sample.
func Parse(data []byte) (*Organism, error) {
	text, _, err := transform.Bytes(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), data)
	var f file
	if err == nil {
		err = json.Unmarshal(text, &f)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("a JSON %s cannot stand for %s", mismatch.Value, strings.TrimSuffix("the organism's "+mismatch.Field, "'s "))
	}
	p := parser{file: f, err: err, genes: map[string]int{}, names: map[string]bool{}}
	for _, step := range []func(){p.readHeader, p.readGenes, p.readRules, p.readSignals, p.readPhenotypes, p.readFault} {
		if p.err == nil {
			step()
		}
	}
	if p.err != nil {
		return nil, fmt.Errorf("not an organism file: %w", p.err)
	}
	return &p.organism, nil
}

// settleFromFile replaces a file's sample of the resting state with the state itself.
func (o *Organism) settleFromFile() error {
	rest, settled := NewSolver(o).Settle(o.Rest)
	if !settled {
		return fmt.Errorf("the file cannot be played: %w", errUnsettled)
	}
	o.Rest = slices.Clone(rest)
	return nil
}

// parser builds an organism from a file, and keeps the first thing wrong with it.
type parser struct {
	file
	organism Organism
	genes    map[string]int  // by id
	names    map[string]bool // folded
	err      error
}

func (p *parser) require(ok bool, format string, args ...any) bool {
	if !ok && p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	return ok
}

func (p *parser) number(value *float64, what, of string) float64 {
	if value == nil || math.Abs(*value) > maxNumber {
		p.require(false, "%s of %.40q must be a number within ±%.0f", what, of, maxNumber)
		return 0
	}
	return *value
}

func (p *parser) gene(id, where string) int {
	gene, ok := p.genes[id]
	if !ok {
		p.require(false, "%s refers to %.40q, which is no gene's id", where, id)
	}
	return gene
}

// name admits what agents can type and tell apart.
func (p *parser) name(name string) string {
	name = strings.TrimSpace(name)
	p.require(name != "" && len(name) <= 100 && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }),
		"the name %.40q must be 1 to 100 bytes of printable UTF-8", name)
	p.require(!p.names[fold(name)], "the name %q is used twice", name)
	p.names[fold(name)] = true
	return name
}

func lower(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

func (p *parser) readHeader() {
	o, limit := &p.organism, ruleSets["standard"].MaxGenes
	p.require(len(p.Genes) >= minGenes && len(p.Genes) <= limit, `"genes" must list %d to %d genes, not %d`, minGenes, limit, len(p.Genes))
	o.Tier = lower(p.Difficulty)
	p.require(slices.Contains(tierNames, o.Tier), `"difficulty" is %.40q: choose from %s`, p.Difficulty, strings.Join(tierNames, ", "))
	p.require(slices.Contains([]string{"", dynamicsType}, lower(p.Dynamics.Type)), "the dynamics are %.40q, not %s", p.Dynamics.Type, dynamicsType)
	o.Steepness, o.Noise = p.number(p.Dynamics.Steepness, "sigmoid_steepness", "dynamics"), p.number(p.Dynamics.Noise, "noise_sigma", "dynamics")
	o.Gain = o.Steepness
	p.require(o.Steepness >= 0.01 && o.Steepness <= 20, "sigmoid_steepness must be from 0.01 to 20")
	p.require(o.Noise >= 0 && o.Noise <= 1, "noise_sigma must be from 0 to 1")
}

func (p *parser) readGenes() {
	o := &p.organism
	for i, gene := range p.Genes {
		_, repeated := p.genes[gene.ID]
		p.require(!repeated, "the gene id %.40q is used twice", gene.ID)
		p.genes[gene.ID] = i
		o.Genes = append(o.Genes, Gene{Name: p.name(gene.Name), Module: -1})
	}
	for m, module := range p.Modules {
		o.Modules = append(o.Modules, module.Label)
		for _, id := range module.Genes {
			o.Genes[p.gene(id, "a module")].Module = m
		}
	}
	for _, id := range p.LatentGenes {
		o.Genes[p.gene(id, "latent_genes")].Latent = true
	}
	p.require(slices.ContainsFunc(o.Genes, func(g Gene) bool { return !g.Latent }), "every gene is latent, so no agent could name one")
	for _, gene := range o.Genes {
		p.require(gene.Module >= 0, "%s is in no module", gene.Name)
	}
	o.Rest = p.state(p.BaselineState, "baseline_state")
	if len(p.Malfunctions) > 0 && len(p.HealthyBaseline) > 0 {
		o.HealthyRest = p.state(p.HealthyBaseline, "healthy_baseline")
	}
}

func (p *parser) state(byID map[string]*float64, what string) (state []float64) {
	for _, gene := range p.Genes {
		state = append(state, p.number(byID[gene.ID], what, gene.ID))
	}
	return state
}

func (p *parser) readRules() {
	for i, entry := range p.Genes {
		gene, rule := &p.organism.Genes[i], p.Dynamics.Rule[entry.ID]
		gene.Bias = p.number(rule.Bias, "the rule's bias", entry.ID)
		for _, input := range rule.Inputs {
			gene.Inputs = append(gene.Inputs, Term{p.gene(input.Source, "a rule"), p.number(input.Weight, "each input's weight", entry.ID)})
		}
	}
	p.require(len(p.Dynamics.Rule) == len(p.Genes), "there are %d rules for %d genes", len(p.Dynamics.Rule), len(p.Genes))
}

func (p *parser) readSignals() {
	p.require(len(p.Signals) <= len(p.Genes), "there are more signals than genes")
	for _, s := range p.Signals {
		signal := Signal{Label: p.name(s.Label), Inhibits: lower(s.Mode) == Inhibits, Strength: p.number(s.Strength, "strength", s.Label)}
		p.require(lower(s.Mode) == signal.Mode(), "the mode of %.40q is %.40q: choose from activates, inhibits", s.Label, s.Mode)
		p.require(signal.Strength >= 0, "the strength of %.40q must not be negative: its mode gives the sign", s.Label)
		for _, id := range s.Targets {
			signal.Targets = append(signal.Targets, p.gene(id, "a signal"))
		}
		p.organism.Signals = append(p.organism.Signals, signal)
	}
}

func (p *parser) readPhenotypes() {
	if !p.require(len(p.Phenotypes) == NumPhenotypes, `"phenotypes" must list %d, not %d`, NumPhenotypes, len(p.Phenotypes)) {
		return
	}
	read := map[string]bool{}
	for i, entry := range p.Phenotypes {
		r := entry.Readout
		phenotype := Phenotype{Label: p.name(entry.Label), Bias: p.number(r.Bias, "the readout's bias", entry.Label), Healthy: HealthyRange()}
		p.require(slices.Contains([]string{"", readoutType}, lower(r.Type)), "the readout of %.40q is %.40q, not %s", entry.Label, r.Type, readoutType)
		if !p.require(len(r.Genes) == len(r.Weights), "the readout of %.40q has %d genes and %d weights", entry.Label, len(r.Genes), len(r.Weights)) {
			return
		}
		for j, id := range r.Genes {
			p.require(!read[id], "the gene %.40q is read twice, and may be in one readout only", id)
			read[id] = true
			phenotype.Terms = append(phenotype.Terms, Term{p.gene(id, "a readout"), p.number(r.Weights[j], "each readout weight", entry.Label)})
		}
		if ends := p.HealthyRanges[entry.Label]; len(p.Malfunctions) > 0 && p.require(len(ends) == 2, "healthy_phenotype_ranges needs [low, high] for %.40q", entry.Label) {
			phenotype.Healthy = Range{p.number(ends[0], "the healthy range", entry.Label), p.number(ends[1], "the healthy range", entry.Label)}
			p.require(phenotype.Healthy[0] < phenotype.Healthy[1], "the healthy range of %.40q must go from low to high", entry.Label)
		}
		p.organism.Phenotypes[i] = phenotype
	}
}

func (p *parser) readFault() {
	if !p.require(len(p.Malfunctions) <= 1, "an organism has at most one malfunction, not %d", len(p.Malfunctions)) || len(p.Malfunctions) == 0 {
		return
	}
	m := p.Malfunctions[0]
	fault := Fault{Type: FaultType(fold(m.Type))}
	switch fault.Type {
	case Persist:
		signal := slices.IndexFunc(p.Signals, func(s fileSignal) bool { return s.ID == m.Target })
		p.require(signal >= 0, "the malfunction refers to %.40q, which is no signal's id", m.Target)
		p.require(p.number(m.Severity, "severity", m.Target) == ActivatedLevel, "the severity of a PERSIST must be %d, the level that ACTIVATE sets", ActivatedLevel)
		fault.Target = Target(len(p.Genes) + signal)
	case LockHigh, LockLow:
		fault.Target = Target(p.gene(m.Target, "the malfunction"))
		p.require(!p.organism.Genes[fault.Target].Latent, "the malfunction is on a latent gene, which no agent could name")
	default:
		p.require(false, "the malfunction's type is %.40q: choose from LOCK_HI, LOCK_LO, PERSIST", m.Type)
	}
	p.organism.Fault = &fault
}
