package view

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Number reads a number as it was typed. An error names what it was to be.
func Number(typed, what string) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(typed), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, errors.New("give a number, such as 0.42, for " + what)
	}
	return value, nil
}
