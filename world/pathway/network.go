// Package pathway is the pathway world: a hidden network of logic rules, of the
// kind that biologists use to model signalling. An agent runs rounds of
// experiments and answers with a model, which is scored on unseen experiments.
package pathway

import "slices"

// A Network is a set of signals and genes, with a rule for each gene. Nodes are
// numbered: the genes from 0, and then the signals.
type Network struct {
	Names []string // of each node
	Rules []Expr   // of each gene
}

// Genes lists the names of the genes.
func (n Network) Genes() []string { return slices.Clip(n.Names[:len(n.Rules)]) }

// Signals lists the names of the signals.
func (n Network) Signals() []string { return slices.Clip(n.Names[len(n.Rules):]) }

// An Op is a kind of expression.
type Op uint8

// An Or of nothing is false, and an And of nothing is true.
const (
	Or Op = iota
	And
	Node
)

// An Expr is a logic rule, or part of one. The zero Expr is always off.
type Expr struct {
	Op    Op
	Not   bool
	Node  int    // if Op is Node
	Terms []Expr // otherwise
}

// Literal is the expression that reads one node.
func Literal(node int, not bool) Expr { return Expr{Op: Node, Node: node, Not: not} }

// Join combines two expressions with And or Or.
func Join(op Op, a, b Expr) Expr {
	if b.Op == op && !b.Not {
		return Expr{Op: op, Terms: append([]Expr{a}, b.Terms...)}
	}
	return Expr{Op: op, Terms: []Expr{a, b}}
}

// mentions appends each node that e names, as often as it does.
func (e Expr) mentions(nodes []int) []int {
	if e.Op == Node {
		return append(nodes, e.Node)
	}
	for _, term := range e.Terms {
		nodes = term.mentions(nodes)
	}
	return nodes
}

// Regulators lists, in order, the nodes that e names.
func (e Expr) Regulators() []int {
	nodes := e.mentions(make([]int, 0, 4))
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// renumber returns e with each node replaced by to[node].
func (e Expr) renumber(to []int) Expr {
	if e.Op == Node {
		return Literal(to[e.Node], e.Not)
	}
	terms := make([]Expr, len(e.Terms))
	for i, term := range e.Terms {
		terms[i] = term.renumber(to)
	}
	return Expr{Op: e.Op, Not: e.Not, Terms: terms}
}

// permute returns the same network with each node moved to to[node].
func (n Network) permute(to []int) Network {
	moved := Network{make([]string, len(n.Names)), make([]Expr, len(n.Rules))}
	for node, name := range n.Names {
		moved.Names[to[node]] = name
	}
	for gene, rule := range n.Rules {
		moved.Rules[to[gene]] = rule.renumber(to)
	}
	return moved
}

// sorted returns the same network with its genes, and then its signals, in order of name.
func (n Network) sorted() Network {
	index := NewIndex(slices.Sorted(slices.Values(n.Genes())), slices.Sorted(slices.Values(n.Signals())))
	to := make([]int, len(n.Names))
	for node, name := range n.Names {
		to[node] = index.numbers[name]
	}
	return n.permute(to)
}

// A notation is a way to write rules.
type notation struct {
	operators [2]string // for Or and And
	not       string
	// terse leaves out the brackets that precedence makes needless. A rule is then
	// no longer or deeper than any text that it was read from.
	terse bool
}

var (
	words   = notation{[...]string{" or ", " and "}, "not ", false}
	symbols = notation{[...]string{"|", "&"}, "!", true}
)

// Format writes a rule with the words and, or and not.
func (e Expr) Format(names []string) string { return string(words.append(nil, e, names)) }

func (n notation) append(text []byte, e Expr, names []string) []byte {
	switch {
	case e.Op != Node && len(e.Terms) == 0 && (e.Op == And) != e.Not:
		return append(text, '1')
	case e.Op != Node && len(e.Terms) == 0:
		return append(text, '0')
	case e.Not:
		e.Not = false
		return n.appendOperand(append(text, n.not...), e, names, true)
	case e.Op == Node:
		return append(text, names[e.Node]...)
	}
	for i, term := range e.Terms {
		if i > 0 {
			text = append(text, n.operators[e.Op]...)
		}
		text = n.appendOperand(text, term, names, !n.terse || term.Op <= e.Op)
	}
	return text
}

func (n notation) appendOperand(text []byte, e Expr, names []string, bracket bool) []byte {
	if !bracket || e.Not || len(e.Terms) == 0 {
		return n.append(text, e, names)
	}
	return append(n.append(append(text, '('), e, names), ')')
}

// Model spells out the rules, as submit_model takes them. A gene that is always off is left out.
func (n Network) Model() Model {
	rules := make([]Rule, 0, len(n.Rules))
	for gene, rule := range n.Rules {
		if text := rule.Format(n.Names); text != "0" {
			rules = append(rules, Rule{n.Names[gene], text})
		}
	}
	return Model{rules}
}
