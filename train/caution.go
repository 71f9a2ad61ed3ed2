package train

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/locate"
)

// maxCaution is the most that is taken from a logit.
const maxCaution = 6

// caution is how much too high a model's logits run on a task that it has not seen, where much looks wrong
// that is only new. A fold cannot measure that on tasks that it trains on. The shared stage has seen none
// of them, so the fold takes what suits that stage best on the dev parts of its training tasks.
func caution(ctx context.Context, sharedDir string, traces []data.Trace, heldOut string, log io.Writer) (float64, error) {
	unseen := slices.DeleteFunc(inPart(traces, data.Dev), func(trace data.Trace) bool { return trace.Task == heldOut })
	cached, err := cachedScores(ctx, sharedDir, false, unseen, log)
	if err != nil {
		return 0, err
	}
	var best, bestAccuracy float64
	weights := data.EvenWeights(unseen)
	for lower := 0.0; lower <= maxCaution; lower += 0.5 {
		accuracy := 0.0
		for i, trace := range unseen {
			scores := slices.Clone(cached[trace.Fingerprint()].StepScores)
			for k, score := range scores {
				scores[k] = score / (score + (1-score)*math.Exp(lower))
			}
			if locate.Likeliest(scores) == trace.Mistake {
				accuracy += weights[i]
			}
		}
		if accuracy > bestAccuracy {
			best, bestAccuracy = lower, accuracy
		}
	}
	return best, nil
}
