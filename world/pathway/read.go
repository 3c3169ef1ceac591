package pathway

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"luca/world/toolargs"
)

var (
	experimentsField = toolargs.Field{"experiments"}
	onField          = toolargs.Field{"on"}
	offField         = toolargs.Field{"off"}
	groupField       = toolargs.Field{"set", "signals", "holds", "held", "genes"}
	rulesField       = toolargs.Field{"rules", "model"}
	geneField        = toolargs.Field{"gene", "target", "name"}
	ruleField        = toolargs.Field{"rule", "expression"}
)

// readExperiments returns the items of run_experiments' list, still unread.
func readExperiments(arguments toolargs.Value) ([]toolargs.Value, error) {
	fields, err := toolargs.Fields(arguments, experimentsField)
	if err != nil {
		return nil, err
	}
	list := toolargs.Unwrap(fields[0])
	if list.Type != gjson.JSON {
		return nil, fmt.Errorf("experiments must be a list, not %s", toolargs.Quote(list.Raw))
	}
	return list.Array(), nil
}

// read takes lists of names under "on" and "off", or a map from name to level.
// A map may sit under a heading such as "signals", one level down.
func (e *Experiment) read(item toolargs.Value, top bool) error {
	item = toolargs.Unwrap(item)
	if !item.IsObject() {
		return fmt.Errorf(`%s is not an object with "on" and "off"`, toolargs.Quote(item.Raw))
	}
	return toolargs.Each(item, func(key string, value toolargs.Value) error {
		value = toolargs.Unwrap(value)
		on, isLevel := ParseConstant(strings.TrimSpace(value.String()))
		switch {
		case onField.Has(key):
			return readNames(&e.On, value)
		case offField.Has(key):
			return readNames(&e.Off, value)
		case top && groupField.Has(key) && value.IsObject():
			return e.read(value, false)
		case !isLevel:
			return fmt.Errorf(`%s cannot be %s: list each name under "on" or "off"`, toolargs.Quote(key), toolargs.Quote(value.String()))
		case on:
			e.On = append(e.On, strings.TrimSpace(key))
		default:
			e.Off = append(e.Off, strings.TrimSpace(key))
		}
		return nil
	})
}

func readNames(names *[]string, list toolargs.Value) error {
	for _, item := range list.Array() {
		text, err := toolargs.Text(item, "a name")
		if err != nil {
			return err
		}
		*names = append(*names, strings.Fields(strings.ReplaceAll(text, ",", " "))...)
	}
	return nil
}

// readModel takes a list of rules, a map from gene to rule, or lines of text.
func readModel(arguments toolargs.Value) (m Model, err error) {
	fields, err := toolargs.Fields(arguments, rulesField)
	if err != nil {
		return m, err
	}
	rules := toolargs.Unwrap(fields[0])
	if !rules.IsArray() {
		err = m.read(rules)
		return m, err
	}
	for i, item := range rules.Array() {
		if err := m.read(toolargs.Unwrap(item)); err != nil {
			return m, fmt.Errorf("item %d of rules: %w", i+1, err)
		}
	}
	return m, nil
}

func (m *Model) read(v toolargs.Value) error {
	switch {
	case v.Type == gjson.String:
		return m.readLines(v.Str)
	case !v.IsObject():
		return fmt.Errorf(`%s is not a rule: give a list of objects with "gene" and "rule"`, toolargs.Quote(v.Raw))
	case !ruleField.In(v) && !v.Get(geneField[0]).Exists():
		return toolargs.Each(v, m.add)
	}
	fields, err := toolargs.Fields(v, geneField, ruleField)
	if err != nil {
		return err
	}
	gene, err := toolargs.Text(fields[0], "gene")
	if err != nil {
		return err
	}
	return m.add(gene, fields[1])
}

func (m *Model) add(gene string, rule toolargs.Value) error {
	if rule.Type == gjson.JSON || rule.Type == gjson.Null {
		return fmt.Errorf("the rule for %s must be a string, not %s", toolargs.Quote(gene), toolargs.Quote(rule.Raw))
	}
	m.Rules = append(m.Rules, Rule{strings.TrimSpace(gene), strings.TrimSpace(rule.String())})
	return nil
}

func (m *Model) readLines(text string) error {
	if len(text) > maxFileBytes {
		return errors.New("the text is too long: shorten its rules")
	}
	for number, line := range lines(text) {
		for part := range strings.SplitSeq(line, ";") {
			rule, err := splitLine(strings.TrimSpace(part))
			if err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
			m.Rules = append(m.Rules, rule)
		}
	}
	return nil
}
