package view_test

import (
	"fmt"
	"strings"
	"testing"

	"luca/view"
)

func TestNamesAsPeopleTypeThem(t *testing.T) {
	known := strings.Fields("G001 G002 G003 G010 NKX2-5 TP53 MYC g1x G1X")
	for typed, want := range map[string]string{
		"G1": "[G001]", "g001 + G002 and G2; g10": "[G001 G002 G010]", "": "[]", "nkx2-5": "[NKX2-5]", "g1x,G1X": "[g1x G1X]",
		"G001-G003": "[G001 G002 G003]", "G010..G002": "[G002 G003 G010]", "G1–2": "[G001 G002]", "G2 to G3": "[G002 G003]",
		"G2 … G3": "[G002 G003]", "Ｇ３": "[G003]", "NKX2-5..MYC": "[NKX2-5 TP53 MYC]",
		"TP53-MYC": `no gene "TP53-MYC"`, "G1, G4, foo, G1..G99": `no gene "G4" or "foo" or "G1..G99": choose from G001`,
	} {
		names, err := view.Names(typed, "gene", known)
		if got := fmt.Sprint(names, err); !strings.Contains(got, want) || (err == nil) != (want[0] == '[') {
			t.Errorf("%q reads as %s, not %s", typed, got, want)
		}
	}
}

func TestANumberIsReadAsItWasPrinted(t *testing.T) {
	for i := -1000; i <= 1000; i += 7 {
		want := float64(i) / 1000
		printed := view.Fixed(3, want)
		for _, typed := range []string{printed, " " + printed + "\u00a0", strings.Replace(printed, "−", "–", 1), strings.Replace(printed, "0.", "0,", 1)} {
			if got, err := view.Number(typed, "x", -1, 1); got != want || err != nil {
				t.Fatalf("%q reads as %v, %v", typed, got, err)
			}
		}
	}
	for _, typed := range []string{"", "NaN", "1,000", "1.5", "0.4 0.5", "~0.4"} {
		if got, err := view.Number(typed, "x", -1, 1); err == nil {
			t.Errorf("%q reads as %v", typed, got)
		}
	}
	if got := view.Fixed(3, -0.0001); got != "0.000" {
		t.Errorf("a small negative number is printed as %s", got)
	}
}
