package pathway

import (
	"reflect"
	"strings"
	"testing"
)

var abc = NewIndex([]string{"A", "B", "C"}, []string{"S1"})

func TestRulesAreReadInEverySpelling(t *testing.T) {
	for text, want := range map[string]string{
		"A and not B":           "A and not B",
		"a AND Not b":           "A and not B",
		"A&!B":                  "A and not B",
		"A && ~B":               "A and not B",
		"A || B && C":           "A or (B and C)",
		"not A or B":            "not A or B",
		"!(A|B)&s1":             "not (A or B) and S1",
		"not not ((A))":         "A",
		"\tA\r\nor\nB ":         "A or B",
		"TRUE":                  "1",
		"not true or A and off": "0 or (A and 0)",
	} {
		rule, err := parseRule(text, abc.Find)
		if got := rule.Format(abc.names); err != nil || got != want {
			t.Errorf("%q reads as %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestABadRuleIsRefusedWithItsPlaceAndMend(t *testing.T) {
	for text, want := range map[string]string{
		" ":           "it is empty: write 0",
		"A and":       `at character 6, after "A and", the rule ends too soon`,
		"A and not":   `the rule ends too soon`,
		"A and or B":  `at character 7, after "A and", a name is missing: put one before "or"`,
		"& A":         `at character 1, a name is missing: put one before "&"`,
		"A or (B &)":  `at character 10, after "A or (B &", a name is missing`,
		"()":          `at character 2, after "(", a name is missing`,
		"A B":         `at character 3, after "A", an operator is missing: put "and" or "or" before "B"`,
		"(A xor B)":   `an operator is missing: put "and" or "or" before "xor"`,
		"A not B":     `an operator is missing`,
		"A and (B":    `at character 7, after "A and", this "(" is never closed`,
		"A)":          `at character 2, after "A", this ")" closes nothing`,
		"A ∧ B":       `at character 3, after "A", "∧" has no meaning in a rule: use only`,
		"A or D":      `at character 6, after "A or", there is no gene or signal "D": choose from S1, A, B, C`,
		"A or \xff":   `has no meaning`,
		"A or 2":      `there is no gene or signal "2"`,
		"A // remark": `"/" has no meaning`,

		strings.Repeat("(", 65) + "A" + strings.Repeat(")", 65): "more than 64 deep",
		strings.Repeat("A|", 8192) + "A":                        "shorten it to 16384",
	} {
		if _, err := parseRule(text, abc.Find); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %s", text, err, want)
		}
	}
	genes := inventNames("G", 21)
	if _, err := parseRule(strings.Join(genes, "|"), NewIndex(genes, nil).Find); err == nil || !strings.Contains(err.Error(), "21 regulators") {
		t.Errorf("21 regulators give %v", err)
	}
}

func TestEdgesAreWhatARuleReallyDependsOn(t *testing.T) {
	wide := inventNames("G", 20)
	for text, want := range map[string]string{
		"G1 and not G2":                 "G1+ G2-",
		"not (G1 or not G2)":            "G1- G2+",
		"G1 or not G1":                  "",
		"G1 or G1 and G2":               "G1+",
		"G1 and G2 or not G1 and G2":    "G2+",
		"G1 and !G2 or !G1 and G2 | G3": "G1± G2± G3+",

		"(" + strings.Join(wide[:18], "|") + "|1) & !G19 & G20":  "G19- G20+",
		strings.Join(wide[:7], "&") + " & (G8 & !G9 | !G8 & G9)": "G1+ G2+ G3+ G4+ G5+ G6+ G7+ G8± G9±",
	} {
		n, err := NewIndex(wide, nil).Network(Model{[]Rule{{"G1", text}}})
		var got []string
		for _, edge := range n.Edges() {
			got = append(got, edge.From+edge.Sign)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s has the edges %v, %v; want %s", text, got, err, want)
		}
	}
}

// Any text is refused with a place, or read as a rule that both notations give back.
func FuzzRule(f *testing.F) {
	for _, text := range []string{"A and not (B or C)", "!a&&(S1||0)|TRUE", "((A|B)|C)&!(A&B)", "A and", "(A B", "not and", "é|\x00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rule, err := parseRule(text, abc.Find)
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, "at character ") && !strings.HasPrefix(message, "it ") {
				t.Fatalf("%q gives %v", text, err)
			}
			return
		}
		table := func(e Expr) Bits { return truthTable(e, 4) }
		terse := string(symbols.append(nil, rule, abc.names))
		again, err := parseRule(terse, abc.Find)
		if err != nil || len(terse) > len(text) || !reflect.DeepEqual(table(again), table(rule)) {
			t.Fatalf("%q is written as %q, which reads otherwise: %v", text, terse, err)
		}
		if again, err = parseRule(rule.Format(abc.names), abc.Find); err == nil && !reflect.DeepEqual(table(again), table(rule)) {
			t.Fatalf("%q is written as %q, which reads otherwise", text, rule.Format(abc.names))
		}
	})
}
