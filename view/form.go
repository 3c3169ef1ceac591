package view

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A Move is what one press of a button does.
type Move struct {
	Calls []Call
	// Confirm, if set, is asked first. It should say just what cannot be undone.
	Confirm string
}

// A Call is a tool with its arguments, which are encoded as JSON.
type Call struct {
	Tool      string
	Arguments any
}

// One is a move of a single call.
func One(tool string, arguments any, confirm string) Move {
	return Move{[]Call{{tool, arguments}}, confirm}
}

var dashes = strings.NewReplacer("−", "-", "–", "-", "—", "-", "‐", "-")

// normalise undoes what a page or a word processor does to signs and digits.
func normalise(typed string) string {
	return strings.TrimSpace(dashes.Replace(norm.NFKC.String(typed)))
}

// A comma after 0 can only be a decimal one.
var decimalComma = regexp.MustCompile(`^([-+]?0?),(\d+)$`)

// Number reads a number from low to high, as it was typed or pasted. An error names what it was to be.
func Number(typed, what string, low, high float64) (float64, error) {
	value, err := strconv.ParseFloat(decimalComma.ReplaceAllString(normalise(typed), "$1.$2"), 64)
	if err == nil && value >= low && value <= high {
		return value, nil
	}
	err = fmt.Errorf("give a number from %s to %s for %s", Fixed(-1, low), Fixed(-1, high), what)
	if normalise(typed) != "" {
		err = fmt.Errorf("%w, not %.20q", err, typed)
	}
	return 0, err
}

var (
	separators   = regexp.MustCompile(`[\s,;+&]+`)
	rangeSign    = regexp.MustCompile(`\s*\.{2,}\s*|\s+(?:-|to)\s+`)
	numbered     = regexp.MustCompile(`^(\D*)(\d+)$`)
	leadingZeros = regexp.MustCompile(`(^|\D)0+(\d)`)
)

// fold makes G001 and g1 alike.
func fold(name string) string { return leadingZeros.ReplaceAllString(strings.ToUpper(name), "$1$2") }

// Names reads a typed list of known names, in any letter case and with or
// without leading zeros. A range, as G001..G005 or G1-5, runs either way. The
// error names every word that cannot be read, and kind says what they should be.
func Names(typed, kind string, known []string) ([]string, error) {
	places := make(map[string]int, 2*len(known))
	for i, name := range known {
		places[fold(name)] = i
	}
	for i, name := range known {
		places[name] = i
	}
	find := func(name string) (int, bool) {
		i, found := places[name]
		if !found {
			i, found = places[fold(name)]
		}
		return i, found
	}
	var names, unknown []string
	seen := make([]bool, len(known))
	for _, word := range separators.Split(rangeSign.ReplaceAllString(normalise(typed), ".."), -1) {
		first, found := find(word)
		last := first
		if !found {
			first, last, found = findRange(word, find)
		}
		if !found && word != "" && !strings.EqualFold(word, "and") {
			unknown = append(unknown, fmt.Sprintf("%.40q", word))
		}
		for i := min(first, last); found && i <= max(first, last); i++ {
			if !seen[i] {
				seen[i], names = true, append(names, known[i])
			}
		}
	}
	if unknown != nil {
		return nil, fmt.Errorf("there is no %s %s: choose from %s", kind, some(unknown, 12, " or "), some(known, 6, ", "))
	}
	return names, nil
}

// findRange reads two ends. A hyphen, which a name may hold too, joins only ends that differ in their numbers.
func findRange(word string, find func(string) (int, bool)) (first, last int, found bool) {
	from, to, dotted := strings.Cut(word, "..")
	if !dotted {
		from, to, _ = strings.Cut(word, "-")
	}
	a, b := numbered.FindStringSubmatch(from), numbered.FindStringSubmatch(to)
	if a != nil && b != nil && (b[1] == "" || strings.EqualFold(a[1], b[1])) {
		to = a[1] + b[2]
	} else if !dotted {
		return 0, 0, false
	}
	first, foundFirst := find(from)
	last, foundLast := find(to)
	if !dotted { // those between them in the list must be between them in number too
		m, _ := strconv.Atoi(a[2])
		n, _ := strconv.Atoi(b[2])
		foundLast = foundLast && max(first-last, last-first) <= max(m-n, n-m)
	}
	return first, last, foundFirst && foundLast
}

// some joins names, leaving out the middle of a long list.
func some(names []string, most int, separator string) string {
	if len(names) > most {
		names = slices.Concat(names[:most-2], []string{"…"}, names[len(names)-1:])
	}
	return strings.Join(names, separator)
}
