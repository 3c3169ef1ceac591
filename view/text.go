package view

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"luca/internal/plain"
)

// Count spells a whole number, with commas.
func Count(n int) string { return humanize.Comma(int64(n)) }

// Plural spells a count of things, as "1 episode" or "2 episodes".
func Plural(n int, thing string) string { return english.Plural(n, thing, "") }

// Fixed spells a number to so many decimals, or to as many as it needs for -1.
// Its minus sign is a true one, and zero has none.
func Fixed(decimals int, x float64) string {
	text := strconv.FormatFloat(math.Abs(x), 'f', decimals, 64)
	if x < 0 && strings.Trim(text, "0.") != "" {
		return "−" + text
	}
	return text
}

// signed is Fixed with a plus sign too.
func signed(decimals int, x float64) string {
	text := Fixed(decimals, x)
	if x > 0 && strings.Trim(text, "0.") != "" {
		return "+" + text
	}
	return text
}

// percent rounds down, so that a share just short of a threshold never seems to reach it.
func percent(share float64) string {
	return Fixed(1, math.Floor(1000*min(1, max(0, share))+1e-9)/10) + "%"
}

// Tenth rounds a coordinate.
func Tenth(x float64) float64 { return math.Round(10*x) / 10 }

// maxText bounds one piece of an agent's text on a page.
const maxText = 40_000

// escapable matches all but the joiners and direction marks, which Persian, Hebrew and emoji need.
var escapable = regexp.MustCompile(`[^\x{200c}-\x{200f}\x{61c}]+`)

// Text makes visible whatever could hide or reorder an agent's text. Markup is the template's to escape.
func Text(text string) string {
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + fmt.Sprintf("… (%s more bytes are in the JSON record)", Count(len(text)-maxText))
	}
	text = strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n")
	if printable := plain.Printable(text); printable == text {
		return text
	}
	return escapable.ReplaceAllStringFunc(text, plain.Printable)
}

// Clip cuts text to a length in runes, and marks the cut.
func Clip(text string, length int) string { return plain.Clip(text, length) }
