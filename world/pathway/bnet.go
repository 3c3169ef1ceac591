package pathway

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 4 << 20
	maxNameBytes = 100
)

var (
	// lineShape splits a gene from its rule, as files, spreadsheets and models write them.
	lineShape = regexp.MustCompile(`(?s)^"? *([^\s",;:=<*]+)(?: *")?\*?\s*(?:<-|:=|[,;:=\t])\s*(.*)$`)
	// header matches the titles of the two columns, which would otherwise pass for a gene that follows a signal.
	header = regexp.MustCompile(`(?i)^[" ]*(target|gene|node|variable|name)s?[\s",;:=]+((update|boolean|logic)[ _])?(factor|function|rule|formula|expression|regulator)s?[" ]*$`)
	// fence matches the start or the end of a Markdown code block.
	fence = regexp.MustCompile("^```\\w*$")
)

// lines yields each line that says something, with its number and without its comment. The first can be a header.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number, said := 0, 0
		for line := range strings.SplitSeq(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text), "\n") {
			number++
			line, _, _ = strings.Cut(line, "#")
			line = strings.TrimSpace(strings.TrimRight(line, ",;\t "))
			if strings.Trim(line, `",; `) == "" || fence.MatchString(line) {
				continue
			}
			said++
			if (said > 1 || !header.MatchString(line)) && !yield(number, line) {
				return
			}
		}
	}
}

// splitLine reads a line such as "G1, S1 and not G2".
func splitLine(line string) (Rule, error) {
	if header.MatchString(line) {
		return Rule{}, fmt.Errorf("%.60q is a header, which must come first: remove it, or begin the lines above it with # if they are comments", line)
	}
	parts := lineShape.FindStringSubmatch(line)
	if parts == nil {
		return Rule{}, fmt.Errorf(`%.60q is not a gene and its rule: write a line such as "A, B & !C", or begin it with # if it is a comment`, line)
	}
	return Rule{parts[1], strings.Trim(parts[2], `" `)}, nil
}

// ParseFile reads a network in the .bnet format. Its genes are numbered in the order of their lines.
func ParseFile(data []byte) (Network, error) {
	if len(data) > maxFileBytes {
		return Network{}, fmt.Errorf("the file has %d bytes, and a .bnet file can have at most %d", len(data), maxFileBytes)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return Network{}, err
	}
	f := file{numbers: map[string]int{}}
	for number, line := range lines(string(text)) {
		if err := f.read(number, line); err != nil {
			return Network{}, fmt.Errorf("line %d of the .bnet file: %w", number, err)
		}
	}
	return f.network()
}

// A file is a .bnet file that is being read. Its nodes are numbered as they are met.
type file struct {
	nodes   []fileNode
	numbers map[string]int
	size    modelSize
}

type fileNode struct {
	name   string
	line   int // of its rule, or 0
	isGene bool
	rule   Expr
}

func (f *file) find(name string) (int, error) {
	if node, ok := f.numbers[name]; ok {
		return node, nil
	}
	_, isConstant := ParseConstant(name)
	switch {
	case strings.Trim(name, "0123456789.") == "":
		return 0, fmt.Errorf("%.40q cannot be a name, since it is a number: put a letter in it, or write 0 or 1 for a constant", name)
	case isConstant || isOperator(name) || len(name) > maxNameBytes || strings.TrimFunc(name, inWord) != "":
		return 0, fmt.Errorf("%.40q cannot be a name: use up to %d letters, digits, dots and underscores, and no operator or constant", name, maxNameBytes)
	case len(f.nodes) == MaxGenes+MaxSignals:
		return 0, errTooLarge
	}
	f.numbers[name] = len(f.nodes)
	f.nodes = append(f.nodes, fileNode{name: name})
	return len(f.nodes) - 1, nil
}

var errTooLarge = fmt.Errorf("the network is too large: it can have at most %d genes and %d signals", MaxGenes, MaxSignals)

func (f *file) read(number int, line string) error {
	written, err := splitLine(line)
	if err != nil {
		return err
	}
	node, err := f.find(written.Gene)
	if err != nil {
		return err
	}
	if first := f.nodes[node].line; first != 0 {
		return fmt.Errorf("%s already has a rule, on line %d: keep one of them", written.Gene, first)
	}
	rule, err := f.size.parse(written, f.find)
	isItself := rule.Op == Node && rule.Node == node && !rule.Not
	f.nodes[node] = fileNode{written.Gene, number, !isItself, rule}
	return err
}

func (f *file) network() (n Network, err error) {
	sorted := slices.SortedStableFunc(slices.Values(f.nodes), func(a, b fileNode) int {
		return cmp.Or(cmp.Compare(mask(b.isGene), mask(a.isGene)), cmp.Compare(a.line, b.line))
	})
	to := make([]int, len(sorted))
	for i, node := range sorted {
		to[f.numbers[node.name]] = i
	}
	for _, node := range sorted {
		// A name with no rule is a signal, so a slip of letter case would silently add one.
		twin := slices.IndexFunc(sorted, func(other fileNode) bool { return other.name != node.name && strings.EqualFold(other.name, node.name) })
		if node.line == 0 && twin >= 0 {
			return n, fmt.Errorf(`the .bnet file has both %[1]s and %[2]s: spell them alike, or add the line "%[1]s, %[1]s" if it is a signal of its own`, node.name, sorted[twin].name)
		}
		n.Names = append(n.Names, node.name)
		if node.isGene {
			n.Rules = append(n.Rules, node.rule.renumber(to))
		}
	}
	if len(n.Rules) == 0 {
		return n, errors.New(`the .bnet file has no gene: give each one a line such as "A, B & !C"`)
	}
	if len(n.Rules) > MaxGenes || len(n.Signals()) > MaxSignals {
		return n, errTooLarge
	}
	return n, nil
}

// File writes the network in the .bnet format, with each signal as its own rule.
func (n Network) File() []byte {
	text := []byte("targets, factors\n")
	for _, signal := range n.Signals() {
		text = append(text, signal+", "+signal+"\n"...)
	}
	for gene, rule := range n.Rules {
		text = append(symbols.append(append(text, n.Names[gene]+", "...), rule, n.Names), '\n')
	}
	return text
}
