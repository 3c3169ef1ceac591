package organism

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"luca/world/toolargs"
)

var (
	interventionsField = toolargs.Field{"interventions", "intervention"}
	targetField        = toolargs.Field{"target", "gene", "signal", "name", "target_name", "gene_name"}
	verbField          = toolargs.Field{"type", "action", "verb", "intervention_type"}
	taskField          = toolargs.Field{"task_id"}
	predictionField    = toolargs.Field{"prediction", "predictions", "phenotypes", "predicted_phenotypes"}
	phenotypeField     = toolargs.Field{"phenotype", "label", "name"}
	valueField         = toolargs.Field{"value"}
	faultTargetField   = toolargs.Field{"target_name", "target", "gene", "signal"}
	faultTypeField     = toolargs.Field{"malfunction_type", "type", "fault_type"}
	textField          = toolargs.Field{"text", "hypothesis"}
	edgesField         = toolargs.Field{"edges", "network"}
	geneField          = toolargs.Field{"gene", "source"}
	directionField     = toolargs.Field{"direction", "effect", "sign"}
)

// A Reader turns what an agent wrote into the organism's own terms. To it, a
// latent gene's name is just an unknown name.
type Reader struct {
	organism *Organism
	targets  map[string]Target // by folded name
}

// NewReader indexes an organism's names.
func NewReader(o *Organism) Reader { return newReader(o, false) }

// NewOmniscientReader also knows the latent genes, and so is not for agents.
func NewOmniscientReader(o *Organism) Reader { return newReader(o, true) }

func newReader(o *Organism, latent bool) Reader {
	r := Reader{o, make(map[string]Target, len(o.Genes)+len(o.Signals))}
	for target := range Target(len(o.Genes) + len(o.Signals)) {
		if latent || o.Signal(target) != nil || !o.Genes[target].Latent {
			r.targets[fold(o.Name(target))] = target
		}
	}
	return r
}

func fold(name string) string { return strings.ToUpper(strings.TrimSpace(name)) }

func (r Reader) target(name string) (Target, error) {
	target, ok := r.targets[fold(name)]
	if !ok {
		return 0, fmt.Errorf("%s is not one of the organism's listed genes or signals", toolargs.Quote(name))
	}
	return target, nil
}

// Dose reads one verb on one target.
func (r Reader) Dose(name, verb string) (Dose, error) {
	target, err := r.target(name)
	if err != nil {
		return Dose{}, err
	}
	allowed := GeneVerbs()
	if r.organism.Signal(target) != nil {
		allowed = SignalVerbs()
	}
	i := slices.Index(allowed, Verb(fold(verb)))
	if i < 0 {
		return Dose{}, fmt.Errorf("%s is not a type for %s: a gene takes BLOCK, BOOST or DAMPEN, and a signal takes ACTIVATE or DEACTIVATE",
			toolargs.Quote(verb), r.organism.Name(target))
	}
	return Dose{target, allowed[i]}, nil
}

// Combine orders doses by target and drops repeats. Two verbs on one target are an error.
func (r Reader) Combine(doses []Dose) ([]Dose, error) {
	slices.SortFunc(doses, func(a, b Dose) int { return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Verb, b.Verb)) })
	doses = slices.Compact(doses)
	for i := 1; i < len(doses); i++ {
		if a, b := doses[i-1], doses[i]; a.Target == b.Target {
			return nil, fmt.Errorf("%s is given both %s and %s: choose one", r.organism.Name(a.Target), a.Verb, b.Verb)
		}
	}
	return doses, nil
}

// entries visits a collection given as a list of {key, value} objects, as one
// such object, or as a map from key to value.
func entries(collection toolargs.Value, key, value toolargs.Field, visit func(key string, value toolargs.Value) error) error {
	entry := func(_ string, object toolargs.Value) error {
		fields, err := toolargs.Fields(toolargs.Unwrap(object), key, value)
		if err != nil {
			return err
		}
		name, err := toolargs.Text(fields[0], key[0])
		if err != nil {
			return err
		}
		return visit(name, fields[1])
	}
	collection = toolargs.Unwrap(collection)
	switch {
	case collection.IsArray():
		return toolargs.Each(collection, entry)
	case !collection.IsObject():
		return fmt.Errorf("%s is not a list", toolargs.Quote(collection.Raw))
	case key.In(collection):
		return entry("", collection)
	}
	return toolargs.Each(collection, func(name string, v toolargs.Value) error {
		if v.IsObject() {
			fields, err := toolargs.Fields(v, value)
			if err != nil {
				return err
			}
			v = fields[0]
		}
		return visit(name, v)
	})
}

func (r Reader) doses(arguments toolargs.Value) ([]Dose, error) {
	collection, wrapped := arguments, interventionsField.In(arguments)
	if wrapped {
		fields, err := toolargs.Fields(arguments, interventionsField)
		if err != nil {
			return nil, err
		}
		collection = fields[0]
	}
	var doses []Dose
	err := entries(collection, targetField, verbField, func(name string, v toolargs.Value) error {
		verb, err := toolargs.Text(v, "a type")
		if err != nil {
			return err
		}
		dose, err := r.Dose(name, verb)
		doses = append(doses, dose)
		return err
	})
	if err != nil {
		return nil, err
	}
	if !wrapped && doses == nil {
		return nil, errors.New("no interventions were given")
	}
	return r.Combine(doses)
}

func (r Reader) phenotype(label string) (int, error) {
	for i := range r.organism.Phenotypes {
		if fold(r.organism.Phenotypes[i].Label) == fold(label) {
			return i, nil
		}
	}
	return 0, fmt.Errorf("%s is not a phenotype: choose from %s", toolargs.Quote(label), strings.Join(r.organism.phenotypeLabels(), ", "))
}

func (o *Organism) phenotypeLabels() []string {
	labels := make([]string, NumPhenotypes)
	for i := range o.Phenotypes {
		labels[i] = o.Phenotypes[i].Label
	}
	return labels
}

func (r Reader) prediction(arguments toolargs.Value) (taskID string, profile Profile, err error) {
	fields, err := toolargs.Fields(arguments, taskField, predictionField)
	if err != nil {
		return "", profile, err
	}
	taskID, err = toolargs.Text(fields[0], "task_id")
	if err != nil {
		return "", profile, err
	}
	var given [NumPhenotypes]bool
	err = entries(fields[1], phenotypeField, valueField, func(label string, v toolargs.Value) error {
		p, err := r.phenotype(label)
		if err != nil {
			return err
		}
		value, err := toolargs.Number(v)
		switch {
		case err != nil:
			return err
		case value < 0 || value > 1:
			return fmt.Errorf("a phenotype lies between 0 and 1, and %v does not", value)
		case given[p] && profile[p] != value:
			return fmt.Errorf("%s is given two values", r.organism.Phenotypes[p].Label)
		}
		given[p], profile[p] = true, value
		return nil
	})
	if missing := slices.Index(given[:], false); err == nil && missing >= 0 {
		err = fmt.Errorf("%s has no value, and every phenotype needs one", r.organism.Phenotypes[missing].Label)
	}
	return taskID, profile, err
}

// texts reads an object whose fields are all strings.
func texts(object toolargs.Value, fields ...toolargs.Field) ([]string, error) {
	values, err := toolargs.Fields(toolargs.Unwrap(object), fields...)
	read := make([]string, len(fields))
	for i := 0; err == nil && i < len(fields); i++ {
		read[i], err = toolargs.Text(values[i], fields[i][0])
	}
	return read, err
}

// diagnosis takes any type on any target, since the target alone earns credit.
func (r Reader) diagnosis(arguments toolargs.Value) (Fault, error) {
	read, err := texts(arguments, faultTargetField, faultTypeField)
	if err != nil {
		return Fault{}, err
	}
	kind := FaultType(fold(read[1]))
	if !slices.Contains(FaultTypes(), kind) {
		return Fault{}, fmt.Errorf("%s is not a malfunction_type: choose from LOCK_HI, LOCK_LO, PERSIST", toolargs.Quote(read[1]))
	}
	target, err := r.target(read[0])
	return Fault{target, kind}, err
}

// A link is an Edge in the organism's terms.
type link struct {
	gene, phenotype int
	activates       bool
}

var directions = map[string]bool{
	"ACTIVATES": true, "ACTIVATE": true, "POSITIVE": true, "+": true,
	"INHIBITS": false, "INHIBIT": false, "NEGATIVE": false, "-": false,
}

// network returns the distinct edges, in the order given.
func (r Reader) network(arguments toolargs.Value) (links []link, err error) {
	fields, err := toolargs.Fields(arguments, edgesField)
	if err != nil {
		return nil, err
	}
	edges := toolargs.Unwrap(fields[0])
	if !edges.IsArray() {
		return nil, fmt.Errorf("%s is not a list", toolargs.Quote(edges.Raw))
	}
	seen := map[link]bool{}
	err = toolargs.Each(edges, func(_ string, edge toolargs.Value) error {
		l, err := r.link(edge)
		if !seen[l] {
			seen[l], links = true, append(links, l)
		}
		return err
	})
	return links, err
}

func (r Reader) link(edge toolargs.Value) (link, error) {
	read, err := texts(edge, geneField, phenotypeField, directionField)
	if err != nil {
		return link{}, err
	}
	gene, err := r.target(read[0])
	if err != nil {
		return link{}, err
	}
	if r.organism.Signal(gene) != nil {
		return link{}, fmt.Errorf("%s is a signal, and an edge starts at a gene", r.organism.Name(gene))
	}
	activates, ok := directions[fold(read[2])]
	if !ok {
		return link{}, fmt.Errorf("%s is not a direction: choose from activates, inhibits", toolargs.Quote(read[2]))
	}
	phenotype, err := r.phenotype(read[1])
	return link{int(gene), phenotype, activates}, err
}
