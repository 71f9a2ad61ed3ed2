package locate

import (
	"fmt"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/arithmetic"
)

// Check names the first step that holds a false equality, and says why in the
// result's Reason. It computes exactly, and stays silent where it is unsure.
func Check() Locator {
	return Func(func(trace data.Trace) (Result, error) {
		result := Result{Mistake: data.NoMistake, StepScores: make([]float64, len(trace.Steps))}
		for i, step := range trace.Steps {
			fault := arithmetic.Check(step)
			if fault == "" {
				continue
			}
			result.StepScores[i] = 1
			if result.Mistake == data.NoMistake {
				result.Mistake, result.Reason = data.Index(i), fmt.Sprintf("%v: %s", data.Index(i), fault)
			}
		}
		return result, nil
	})
}

// checkReason is the check's reason for a step that is certainly wrong, or "".
func checkReason(trace data.Trace, step data.Index, scores []float64) string {
	if step == data.NoMistake || scores[step] < 1 {
		return ""
	}
	if fault := arithmetic.Check(trace.Steps[step]); fault != "" {
		return fmt.Sprintf("%v: %s", step, fault)
	}
	return ""
}
