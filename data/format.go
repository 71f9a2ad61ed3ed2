package data

import (
	"errors"

	"github.com/misstep/misstep/internal/jsonrows"
)

// A format says where a row keeps its question and its first mistake.
type format struct {
	questionKey string
	label       func(jsonrows.Row) (Index, error)
}

// formatOf knows a format by its keys.
func formatOf(row jsonrows.Row) format {
	if row["input"] == nil && row["problem"] != nil {
		return format{"problem", processBenchLabel}
	}
	return format{"input", bigBenchLabel}
}

func bigBenchLabel(row jsonrows.Row) (mistake Index, err error) {
	label, ok := row["mistake_index"]
	if !ok {
		return NoMistake, errors.New(`want "mistake_index": a 0-based step number, or null for no mistake`)
	}
	err = mistake.UnmarshalJSON(label)
	return mistake, err
}

// A null there is a missing label, not a clean trace.
func processBenchLabel(row jsonrows.Row) (mistake Index, err error) {
	if label := text(row["label"]); label == "-1" || label == "-1.0" {
		return NoMistake, nil
	}
	if mistake.UnmarshalJSON(row["label"]) != nil || mistake == NoMistake {
		return NoMistake, errors.New(`want "label": a 0-based step number, or -1 for no mistake`)
	}
	return mistake, nil
}
