package pathway

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"text/scanner"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The limits on one rule.
const (
	MaxRegulators = 20
	MaxDepth      = 64 // levels of brackets
	MaxRuleBytes  = 16 << 10
)

// MaxSymbols limits the names, operators and brackets of a whole model, which
// keeps the slowest within a second to score.
const MaxSymbols = 25000

// The grammar. Not binds tighter than and, which binds tighter than or.
type (
	disjunction struct {
		Terms []conjunction `parser:"@@ (('or' | '|' '|'?) @@)*"`
	}
	conjunction struct {
		Factors []factor `parser:"@@ (('and' | '&' '&'?) @@)*"`
	}
	factor struct {
		Nots  []string     `parser:"@('not' | '!' | '~')*"`
		Inner *disjunction `parser:"( '(' @@ ')'"`
		Word  lexer.Token  `parser:"| (?! 'and' | 'or') @Ident )"`
	}
)

var grammar = sync.OnceValue(func() *participle.Parser[disjunction] {
	tokens := lexer.NewTextScannerLexer(func(s *scanner.Scanner) {
		s.Mode, s.IsIdentRune = scanner.ScanIdents, func(r rune, _ int) bool { return inWord(r) }
	})
	return participle.MustBuild[disjunction](participle.Lexer(tokens), participle.CaseInsensitive("Ident"), participle.UseLookahead(0))
})

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '.' }

// ParseConstant reads a word that stands for on or off.
func ParseConstant(word string) (on, ok bool) {
	switch strings.ToLower(word) {
	case "1", "true", "on":
		return true, true
	case "0", "false", "off":
		return false, true
	}
	return false, false
}

func isOperator(word string) bool {
	return strings.EqualFold(word, "and") || strings.EqualFold(word, "or") || strings.EqualFold(word, "not")
}

// modelSize counts the symbols of the rules read so far.
type modelSize int

// parse reads one more rule of a model.
func (size *modelSize) parse(written Rule, find func(string) (int, error)) (Expr, error) {
	rule, err := parseRule(written.Rule, find)
	if err != nil {
		return rule, fmt.Errorf("the rule for %s cannot be read: %w", written.Gene, err)
	}
	previous := ' '
	for _, r := range written.Rule {
		if !unicode.IsSpace(r) && (!inWord(r) || !inWord(previous)) {
			*size++
		}
		previous = r
	}
	if *size > MaxSymbols {
		err = fmt.Errorf("with the rule for %s, the rules are too long: shorten them to %d names, operators and brackets in all", written.Gene, MaxSymbols)
	}
	return rule, err
}

// parseRule reads a rule. Find turns a name into its node, or says what is wrong with it.
func parseRule(text string, find func(name string) (int, error)) (Expr, error) {
	if len(text) > MaxRuleBytes {
		return Expr{}, fmt.Errorf("it is %d bytes long: shorten it to %d", len(text), MaxRuleBytes)
	}
	if err := checkCharacters(text); err != nil {
		return Expr{}, err
	}
	tree, err := grammar().ParseString("", text)
	if err != nil {
		return Expr{}, explain(text, err)
	}
	rule, err := builder{text, find}.disjunction(tree)
	if n := len(rule.Regulators()); err == nil && n > MaxRegulators {
		err = fmt.Errorf("it has %d regulators: keep at most %d", n, MaxRegulators)
	}
	return rule, err
}

// checkCharacters refuses what the grammar has no use for, and bounds how deep it must recurse.
func checkCharacters(text string) error {
	var open []int
	for offset, r := range text {
		switch {
		case r == '(' && len(open) == MaxDepth:
			return at(text, offset, "brackets go more than %d deep: remove some", MaxDepth)
		case r == '(':
			open = append(open, offset)
		case r == ')' && len(open) == 0:
			return at(text, offset, `this ")" closes nothing: remove it, or add its "("`)
		case r == ')':
			open = open[:len(open)-1]
		case !inWord(r) && !strings.ContainsRune("&|!~ \t\r\n", r):
			return at(text, offset, `%q has no meaning in a rule: use only names, and, or, not, round brackets, 0 and 1`, string(r))
		}
	}
	if len(open) > 0 {
		return at(text, open[len(open)-1], `this "(" is never closed: add its ")"`)
	}
	return nil
}

// explain turns the parser's error into a place and a mend.
func explain(text string, err error) error {
	unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err)
	if !ok {
		return err
	}
	token := unexpected.Unexpected
	before := strings.TrimSpace(text[:token.Pos.Offset])
	lastWord := before[len(strings.TrimRightFunc(before, inWord)):]
	switch {
	case before == "" && token.EOF():
		return errors.New("it is empty: write 0 for a gene that is always off")
	case strings.HasSuffix(before, ")") || lastWord != "" && !isOperator(lastWord):
		return at(text, token.Pos.Offset, `an operator is missing: put "and" or "or" before %.40q`, token.Value)
	case token.EOF():
		return at(text, token.Pos.Offset, "the rule ends too soon: add a name, or remove the last operator")
	}
	return at(text, token.Pos.Offset, "a name is missing: put one before %q", token.Value)
}

// at makes an error that names a place in a rule.
func at(text string, offset int, format string, args ...any) error {
	before := []rune(text[:offset])
	place := fmt.Sprintf("at character %d", utf8.RuneCountInString(text[:offset])+1)
	if len(before) > 0 {
		place += fmt.Sprintf(", after %q", strings.TrimSpace(string(before[max(len(before)-24, 0):])))
	}
	return fmt.Errorf("%s, %s", place, fmt.Sprintf(format, args...))
}

// A builder turns a parse tree into an Expr.
type builder struct {
	text string
	find func(string) (int, error)
}

func (b builder) disjunction(d *disjunction) (Expr, error) {
	return combine(Or, d.Terms, func(c conjunction) (Expr, error) { return combine(And, c.Factors, b.factor) })
}

func combine[T any](op Op, parts []T, build func(T) (Expr, error)) (e Expr, err error) {
	if len(parts) == 1 {
		return build(parts[0])
	}
	e = Expr{Op: op, Terms: make([]Expr, len(parts))}
	for i := 0; i < len(parts) && err == nil; i++ {
		e.Terms[i], err = build(parts[i])
	}
	return e, err
}

func (b builder) factor(f factor) (e Expr, err error) {
	on, isConstant := ParseConstant(f.Word.Value)
	switch {
	case f.Inner != nil:
		e, err = b.disjunction(f.Inner)
	case isConstant:
		e.Not = on
	default:
		e.Op = Node
		if e.Node, err = b.find(f.Word.Value); err != nil {
			err = at(b.text, f.Word.Pos.Offset, "%v", err)
		}
	}
	e.Not = e.Not != (len(f.Nots)%2 == 1)
	return e, err
}
