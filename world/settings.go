package world

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Settings maps a setting's name to its value, as a user would type it.
type Settings map[string]string

// A Setting is one of a world's knobs. Flags, study files and the HTTP API are
// all built from these.
type Setting struct {
	Name string // in snake_case
	Help string
	// Default stands when no value is given. If empty, the world decides.
	Default string
	// Implied, if set, gives the value that stands where canonical settings hold none.
	Implied func(Settings) string
	// Sweep holds the values that a study plays when none is given.
	Sweep []string
	// Choices lists the valid values. Without it, the value is a number.
	Choices []string
	// Set makes one value a comma-separated subset of Choices.
	Set bool
	// Min and Max bound a number, inclusively; Whole forbids fractions.
	Min, Max float64
	Whole    bool
}

// Canonical checks a value and returns its one spelling.
func (s Setting) Canonical(value string) (string, error) {
	value = strings.ToLower(strings.TrimSpace(value))
	if s.Choices == nil {
		return s.number(value)
	}
	parts := []string{value}
	if s.Set {
		parts = strings.Split(value, ",")
	}
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
		if !slices.Contains(s.Choices, parts[i]) {
			return "", fmt.Errorf("unknown %s %.40q: choose from %s", s.Name, parts[i], strings.Join(s.Choices, ", "))
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(s.Choices), func(c string) bool { return !slices.Contains(parts, c) })
	return strings.Join(chosen, ","), nil
}

func (s Setting) number(value string) (string, error) {
	n, err := strconv.ParseFloat(value, 64)
	if err == nil && n >= s.Min && n <= s.Max && (!s.Whole || n == math.Trunc(n)) {
		return FormatNumber(n), nil
	}
	kind := "number"
	if s.Whole {
		kind = "whole number"
	}
	return "", fmt.Errorf("%s must be a %s from %s to %s, not %.40q", s.Name, kind, FormatNumber(s.Min), FormatNumber(s.Max), value)
}

// FormatNumber spells a number as a canonical setting does.
func FormatNumber(n float64) string {
	if n == 0 {
		return "0" // and never "-0"
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// Setting finds one of the world's settings by name.
func (a About) Setting(name string) (Setting, error) {
	var names []string
	for _, s := range a.Settings {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Setting{}, fmt.Errorf("the %s world has no setting %.40q: choose from %s", a.Name, name, strings.Join(names, ", "))
}

// Canonical checks the given settings and returns them in their one spelling.
func (a About) Canonical(given Settings) (Settings, error) {
	canonical := Settings{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		setting, err := a.Setting(name)
		if err != nil {
			return nil, err
		}
		if canonical[name], err = setting.Canonical(given[name]); err != nil {
			return nil, err
		}
	}
	return canonical, nil
}

// FillDefaults gives each setting that has no value its default, if it has one.
func (a About) FillDefaults(settings Settings) {
	for _, s := range a.Settings {
		if _, given := settings[s.Name]; !given && s.Default != "" {
			settings[s.Name] = s.Default
		}
	}
}

// Complete returns a copy of canonical settings, with the defaults and the values that they imply.
func (a About) Complete(settings Settings) Settings {
	complete := Settings{}
	maps.Copy(complete, settings)
	a.FillDefaults(complete)
	for _, s := range a.Settings {
		if _, given := complete[s.Name]; !given && s.Implied != nil {
			complete[s.Name] = s.Implied(complete)
		}
	}
	return complete
}

// Recorded returns what a record keeps of canonical settings: all but those
// that are at their default and not Pinned.
func (a About) Recorded(settings Settings) Settings {
	recorded := Settings{}
	maps.Copy(recorded, settings)
	for _, s := range a.Settings {
		if recorded[s.Name] == s.Default && !slices.Contains(a.Pinned, s.Name) {
			delete(recorded, s.Name)
		}
	}
	return recorded
}
