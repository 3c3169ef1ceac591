package program

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// shellWord matches one word of a command, with the > before it if it is written to.
	shellWord = regexp.MustCompile(`(>\s*)?((?:"[^"]*"|'[^']*'|\\ |[^\s"';&|<>()])+)`)
	quoted    = regexp.MustCompile(`"[^"]*"|'[^']*'|\\ `)
	script    = regexp.MustCompile(`(?i)^[^-$*=][^$*=]*\.(py|[cm]?[jt]s|sh|rb|pl|r|jl|lua)$`)
)

func words(command string) (all []string) {
	for _, match := range shellWord.FindAllStringSubmatch(command, -1) {
		if match[1] == "" {
			all = append(all, quoted.ReplaceAllStringFunc(match[2], func(text string) string {
				if text == `\ ` {
					return " "
				}
				return text[1 : len(text)-1]
			}))
		}
	}
	return all
}

func expand(word string) string {
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		word = "$HOME/" + rest
	}
	return os.ExpandEnv(word)
}

// Paths lists what a shell command may name as a file to read: its words, the
// values of its options, a Python module, and those of a command within it.
func Paths(command string) (paths []string) {
	folder, previous := "", ""
	for _, word := range words(command) {
		_, value, _ := strings.Cut(word, "=")
		named := []string{expand(word), expand(value)}
		if previous == "-m" {
			named = append(named, strings.ReplaceAll(word, ".", "/")+".py")
		} else if strings.ContainsAny(word, " \t") && len(word) < len(command) {
			named = append(named, Paths(word)...)
		}
		for i, path := range named {
			if !filepath.IsAbs(path) {
				named[i] = filepath.Join(folder, path)
			}
		}
		if previous == "cd" {
			folder = named[0]
		}
		paths, previous = append(paths, named...), word
	}
	return paths
}

// neverStarted reports whether a command that failed had no program to run: the
// shell says so, Python lacks a module, or none of the scripts that it names is there.
func neverStarted(command string, exit Exit, lastLine string) bool {
	if slices.Contains(notRunCodes, int(exit)) || strings.Contains(lastLine, "No module named") {
		return true
	}
	scripts := slices.DeleteFunc(Paths(command), func(path string) bool { return !script.MatchString(path) })
	return len(scripts) > 0 && !slices.ContainsFunc(scripts, func(path string) bool {
		_, err := os.Stat(path)
		return !errors.Is(err, fs.ErrNotExist)
	})
}
