package views

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"luca/view"
	"luca/world/pathway"
)

// nothing is the line for an experiment with every signal off and no gene held.
const nothing = "none"

func (p *page) move(tool string, form url.Values) (view.Move, error) {
	switch tool {
	case pathway.ToolRun:
		plate, err := p.plate(form.Get("plate"))
		move := view.One(tool, plate, "")
		if unspent := p.Left - len(plate.Experiments); p.RoundsLeft == 1 && unspent > 0 {
			move.Confirm = "This is your last round, and it leaves " + view.Plural(unspent, "experiment") + " unspent. Run it?"
		}
		return move, err
	case pathway.ToolCheck, pathway.ToolSubmit:
		model, err := p.model(form)
		move := view.One(tool, model, "")
		if tool == pathway.ToolSubmit {
			unspent := ""
			if p.Left > 0 && p.RoundsLeft > 0 {
				unspent = ", with " + view.Plural(p.Left, "experiment") + " unspent"
			}
			move.Confirm = fmt.Sprintf("This ends the episode%s. Submit this model, with rules for %d of the %d genes?", unspent, len(model.Rules), len(p.Info.Genes))
		}
		return move, err
	}
	return view.One(tool, nil, "Giving up scores 0, whatever rules you have written. Give up?"), nil
}

// plate reads an experiment from each line that is not blank.
func (p *page) plate(typed string) (plate pathway.Plate, err error) {
	for line := range strings.Lines(typed) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		e, unread := p.experiment(line)
		plate.Experiments = append(plate.Experiments, e)
		if unread != nil {
			err = errors.Join(err, fmt.Errorf("in row %d of the plate, %w", len(plate.Experiments), unread))
		}
		if len(plate.Experiments) > p.Left {
			return plate, fmt.Errorf("the plate has more than the %s left: remove some rows", view.Plural(p.Left, "experiment"))
		}
	}
	if plate.Experiments == nil {
		err = errors.New("put at least one experiment on the plate first")
	}
	return plate, err
}

// setting matches a name, with its level if it has one. The plate's script reads the same.
var setting = regexp.MustCompile(`([^\s,;+=]+)(?:\s*=\s*([^\s,;+]*))?`)

func (p *page) experiment(line string) (pathway.Experiment, error) {
	index, e := pathway.NewIndex(p.Info.Genes, p.Info.Signals), pathway.Experiment{}
	if !setting.MatchString(line) {
		return e, fmt.Errorf("nothing is named: remove the row, or write %q", nothing)
	}
	var errs []error
	for _, match := range setting.FindAllStringSubmatch(line, -1) {
		_, err := index.Find(match[1])
		on, isLevel := pathway.ParseConstant(match[2])
		switch {
		case err != nil && strings.EqualFold(match[0], nothing):
		case err != nil:
			errs = append(errs, err)
		case on || match[0] == match[1]:
			e.On = append(e.On, match[1])
		case isLevel:
			e.Off = append(e.Off, match[1])
		default:
			errs = append(errs, fmt.Errorf("%.40q is neither %[2]s=1 nor %[2]s=0", match[0], match[1]))
		}
	}
	setup, err := index.Setup(e)
	if held := len(setup.Held(len(p.Info.Genes))); held > p.Info.Holds {
		err = fmt.Errorf("%d genes are held, and the most is %d", held, p.Info.Holds)
	}
	return index.Experiment(setup), errors.Join(append(errs, err)...)
}

// model reads the rules that have been written, and names each that cannot be read.
func (p *page) model(form url.Values) (model pathway.Model, err error) {
	index := pathway.NewIndex(p.Info.Genes, p.Info.Signals)
	for _, gene := range p.Info.Genes {
		if rule := (pathway.Rule{Gene: gene, Rule: strings.TrimSpace(form.Get("rule:" + gene))}); rule.Rule != "" {
			_, unread := index.Network(pathway.Model{Rules: []pathway.Rule{rule}})
			model.Rules, err = append(model.Rules, rule), errors.Join(err, unread)
		}
	}
	if model.Rules == nil {
		err = errors.New("write at least one rule first")
	}
	return model, err
}

// Example is a line for the plate, in the pathway's own names.
func (p *page) Example() string {
	return p.spell(pathway.Experiment{On: slices.Clone(p.Info.Signals[:min(1, len(p.Info.Signals))]), Off: p.Info.Genes[:1]})
}
