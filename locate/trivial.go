package locate

import (
	"math/rand/v2"

	"github.com/misstep/misstep/data"
)

// Gold answers with each trace's label.
func Gold() Locator {
	return Func(func(trace data.Trace) (Result, error) {
		if err := data.ValidateLabelled([]data.Trace{trace}); err != nil {
			return Result{}, err
		}
		scores := make([]float64, len(trace.Steps))
		if trace.Mistake != data.NoMistake {
			scores[trace.Mistake] = 1
		}
		return Result{Mistake: trace.Mistake, StepScores: scores}, nil
	})
}

// Random names one of a trace's steps, each as likely. The same seed and trace give the same step.
func Random(seed uint64) Locator {
	return Func(func(trace data.Trace) (Result, error) {
		if err := trace.Validate(); err != nil {
			return Result{}, err
		}
		random := rand.New(rand.NewPCG(seed, trace.Fingerprint()))
		return Result{Mistake: data.Index(random.IntN(len(trace.Steps)))}, nil
	})
}
