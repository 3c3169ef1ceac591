package pathway

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const cleanFile = `targets, factors
Food, Food
Light, Light
Always, 1
Grow, Food&!Stop
Stop, Grow&Light|Stop&!Always
`

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanFile)
	for name, text := range map[string]string{
		"clean":                    cleanFile,
		"CRLF":                     strings.ReplaceAll(cleanFile, "\n", "\r\n"),
		"CR":                       strings.ReplaceAll(cleanFile, "\n", "\r"),
		"byte-order mark":          "\ufeff" + cleanFile,
		"UTF-16":                   utf16,
		"tabs after commas":        strings.ReplaceAll(cleanFile, " ", "\t"),
		"tabs for commas":          strings.ReplaceAll(cleanFile, ", ", "\t"),
		"semicolons":               strings.ReplaceAll(cleanFile, ", ", ";"),
		"no-break spaces":          strings.ReplaceAll(cleanFile, " ", "\u00a0"),
		"empty columns":            strings.ReplaceAll(cleanFile, "\n", ",,\n,,,\n"),
		"quoted":                   `"` + strings.NewReplacer(", ", `","`, "\n", "\"\n\"").Replace(cleanFile) + `"`,
		"no header":                strings.TrimPrefix(cleanFile, "targets, factors\n"),
		"upper-case header":        strings.Replace(cleanFile, "targets, factors", "TARGETS,Factors", 1),
		"header quoted with space": strings.Replace(cleanFile, "targets, factors", `"targets"," factors"`, 1),
		"header in other words":    strings.Replace(cleanFile, "targets, factors", "Gene\tRule", 1),
		"header of two-word names": strings.Replace(cleanFile, "targets, factors", "node,update_function", 1),
		"quoted with spaces":       strings.Replace(cleanFile, "Always, 1", `"Always "," 1 "`, 1),
		"TRUE":                     strings.Replace(cleanFile, "1", "TRUE", 1),
		"comments":                 "# a title\n\n" + strings.ReplaceAll(cleanFile, "\n", " # a, b\n"),
		"signals that are no line": "Stop, (Grow and Light) or (Stop and not Always)\nGrow, Food && !Stop\nAlways, true",
	} {
		n, err := ParseFile([]byte(text))
		if got := string(n.sorted().File()); err != nil || got != cleanFile {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
	}
}

func TestAFileThatIsNoNetworkIsRefused(t *testing.T) {
	var large strings.Builder
	for _, name := range inventNames("G", MaxGenes+1) {
		large.WriteString(name + ", S\n")
	}
	for text, want := range map[string]string{
		"":                      "has no gene",
		"A, A":                  "has no gene",
		"My model\nA, B":        `line 1 of the .bnet file: "My model" is not a gene and its rule`,
		"A, B\nC,":              `line 2 of the .bnet file: "C" is not a gene and its rule`,
		`{"genes": []}`:         "line 1",
		"A, B\n\nA, C":          "line 3 of the .bnet file: A already has a rule, on line 1",
		"A, B\r\nC, A & & | B":  `line 2 of the .bnet file: the rule for C cannot be read: at character 7`,
		"A,   B   &   |  C":     `at character 9, after "B   &"`,
		"A, B, 0.5":             `"," has no meaning`,
		"IL-2, B":               `"IL-2" cannot be a name`,
		"A, 1.0":                `"1.0" cannot be a name`,
		"A, B & 2":              `"2" cannot be a name`,
		"Model: Wnt\ngene,rule": `line 2 of the .bnet file: "gene,rule" is a header`,
		"not, B":                `"not" cannot be a name`,
		"Erk, Mek\nMyc, ERK":    `both ERK and Erk: spell them alike, or add the line "ERK, ERK"`,
		"\x89PNG\r\n\x1a\n\x00": "line 1",
		large.String():          "at most 256 genes",
	} {
		if _, err := ParseFile([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %s", text, err, want)
		}
	}
}

// A record keeps a file's canonical form, so that must read as itself.
func FuzzFile(f *testing.F) {
	for _, text := range []string{cleanFile, "a, !a\nA, a & (b | (c | 0))", "a = (a)\nb: a or not b"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		n, err := ParseFile(data)
		if err != nil {
			return
		}
		if again, err := ParseFile(n.File()); err != nil || string(again.File()) != string(n.File()) {
			t.Fatalf("%q is kept as %q, which reads as %q, %v", data, n.File(), again.File(), err)
		}
	})
}
