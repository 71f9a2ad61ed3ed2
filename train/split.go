package train

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/misstep/misstep/data"
)

const (
	validationOneIn = 10
	// maxValidationQuestions, a task, keeps validation quick on large data.
	maxValidationQuestions = 200
)

// splitValidation sets aside a tenth of each task's questions, with all their traces.
func splitValidation(traces []data.Trace, seed uint64) (training, validation []data.Trace, err error) {
	byTask := data.ByTask(traces)
	for _, task := range data.Tasks(traces) {
		draws := map[string][sha256.Size]byte{}
		for _, trace := range byTask[task] {
			draws[trace.Input] = sha256.Sum256(fmt.Appendf(nil, "%d\n%s", seed, trace.Input))
		}
		questions := slices.SortedFunc(maps.Keys(draws), func(a, b string) int {
			drawA, drawB := draws[a], draws[b]
			return bytes.Compare(drawA[:], drawB[:])
		})
		count := min(max(1, len(questions)/validationOneIn), maxValidationQuestions, len(questions)-1)
		setAside := questions[:count]
		for _, trace := range byTask[task] {
			if slices.Contains(setAside, trace.Input) {
				validation = append(validation, trace)
			} else {
				training = append(training, trace)
			}
		}
	}
	if len(validation) == 0 {
		return nil, nil, errors.New("too little data: training and validation need a task with two questions or more")
	}
	return training, validation, nil
}
