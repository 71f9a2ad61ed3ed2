package eval

import (
	"math"
	"slices"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/logistic"
	"github.com/misstep/misstep/locate"
)

// baselines read no step's meaning. Those that are fitted never see the label of the trace that they judge.
func baselines(labelled []data.Trace) []Entry {
	return []Entry{
		{"never a mistake", locate.Func(func(data.Trace) (locate.Result, error) { return locate.Result{Mistake: data.NoMistake}, nil })},
		{"constant step", constantStep(labelled)},
		{"random step", locate.Random(1)},
		{"position and length", positionAndLength(labelled)},
	}
}

// constantStep gives the commonest label in the other part of the trace's task.
func constantStep(labelled []data.Trace) locate.Func {
	type group struct {
		task string
		dev  bool
	}
	counts := map[group][]int{} // by label + 1, so that a tie goes to no mistake, then to the earliest step
	for _, trace := range labelled {
		key := group{trace.Task, trace.Part() == data.Dev}
		counts[key] = append(counts[key], make([]int, max(0, int(trace.Mistake)+2-len(counts[key])))...)
		counts[key][trace.Mistake+1]++
	}
	return func(trace data.Trace) (locate.Result, error) {
		other := counts[group{trace.Task, trace.Part() != data.Dev}]
		if other == nil {
			return locate.Result{Mistake: data.NoMistake}, nil
		}
		return locate.Result{Mistake: data.Index(slices.Index(other, slices.Max(other)) - 1)}, nil
	}
}

const positionFeatureCount = 5

func positionFeatures(position int, step string) []float64 {
	place := math.Log1p(float64(position))
	return []float64{1, float64(bit(position == 0)), place, place * place, math.Log1p(float64(utf8.RuneCountInString(step)))}
}

// positionAndLength is a logistic regression that is fitted on the other tasks,
// as a held-out fold is. Where there is one task, it is fitted on the other part.
func positionAndLength(labelled []data.Trace) locate.Func {
	group := func(trace data.Trace) string { return trace.Task }
	if len(data.ByTask(labelled)) == 1 {
		group = func(trace data.Trace) string { return string(trace.Part()) }
	}
	fits := map[string][]float64{}
	return func(trace data.Trace) (locate.Result, error) {
		own := group(trace)
		if fits[own] == nil {
			fits[own] = fitPositions(slices.DeleteFunc(slices.Clone(labelled), func(t data.Trace) bool { return group(t) == own }))
		}
		scores := make([]float64, len(trace.Steps))
		for i, step := range trace.Steps {
			scores[i] = logistic.Sigmoid(floats.Dot(fits[own], positionFeatures(i, step)))
		}
		return locate.Result{Mistake: locate.Likeliest(scores), StepScores: scores}, nil
	}
}

func fitPositions(traces []data.Trace) []float64 {
	var examples []logistic.Example
	weights := data.EvenWeights(traces)
	for t, trace := range traces {
		for i, step := range trace.Steps[:trace.JudgedSteps()] {
			examples = append(examples, logistic.Example{Features: positionFeatures(i, step), Positive: data.Index(i) == trace.Mistake, Weight: weights[t]})
		}
	}
	return logistic.Fit(examples, positionFeatureCount)
}
