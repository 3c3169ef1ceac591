package circuit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"luca/world/toolargs"
)

// maxValue keeps a prediction's errors, and any sum of them, finite.
const maxValue = 1e6

var (
	actionField     = toolargs.Field{"action_id", "action", "id", "experiment_id"}
	predictionField = toolargs.Field{"prediction", "predictions"}
)

// readAction returns an index into Actions.
func readAction(arguments toolargs.Value) (int, error) {
	fields, err := toolargs.Fields(arguments, actionField)
	if err != nil {
		return 0, err
	}
	id, err := toolargs.Text(fields[0], actionField[0])
	if err != nil {
		return 0, err
	}
	hyphenated := strings.ReplaceAll(id, "_", "-")
	i := slices.IndexFunc(actions[:], func(a Action) bool { return strings.EqualFold(a.ID, hyphenated) })
	if i < 0 {
		return 0, fmt.Errorf("there is no action %s: choose from %s", toolargs.Quote(id), strings.Join(actionIDs(), ", "))
	}
	return i, nil
}

func readMatrix(arguments toolargs.Value) (matrix Matrix, err error) {
	fields, err := toolargs.Fields(arguments, predictionField)
	if err != nil {
		return matrix, err
	}
	rows, ok := items(fields[0], NumQueries)
	if !ok {
		return matrix, fmt.Errorf("the prediction must be a list of %d rows, one for each query, not %s", NumQueries, toolargs.Quote(fields[0].Raw))
	}
	for i, row := range rows {
		matrix[i], err = readPair(row)
		if err != nil {
			return matrix, fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return matrix, nil
}

// readPair takes [x, y], or an object that names them.
func readPair(row toolargs.Value) (pair Pair, err error) {
	values, ok := items(row, len(pair))
	row = toolargs.Unwrap(row)
	if row.IsObject() {
		values, err = toolargs.Fields(row, toolargs.Field{"x"}, toolargs.Field{"y"})
	} else if !ok {
		err = fmt.Errorf("%s is not a list of two numbers, x and y", toolargs.Quote(row.Raw))
	}
	for i := 0; i < len(pair) && err == nil; i++ {
		pair[i], err = toolargs.Number(values[i])
		err = cmp.Or(checkValue(pair[i]), err)
	}
	return pair, err
}

func checkValue(value float64) error {
	if math.Abs(value) <= maxValue {
		return nil
	}
	return fmt.Errorf("x and y lie between -1 and 1, and %v is far outside", value)
}

// items returns the items of a list, if there are exactly n.
func items(list toolargs.Value, n int) (found []toolargs.Value, ok bool) {
	list = toolargs.Unwrap(list)
	if list.IsArray() {
		list.ForEach(func(_, item toolargs.Value) bool {
			found = append(found, item)
			return len(found) <= n
		})
	}
	return found, len(found) == n
}
