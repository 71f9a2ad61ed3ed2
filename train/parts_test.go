package train

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/logistic"
	"github.com/misstep/misstep/internal/model/encode"
)

func TestLearningRateWarmsUpAndDecays(t *testing.T) {
	recipe := Recipe{LearningRate: 1}
	for update, want := range map[int]float64{1: 0.1, 5: 0.5, 10: 1, 55: 46.0 / 91, 100: 1.0 / 91} {
		require.InDelta(t, want, recipe.learningRate(update, 100), 1e-12)
	}
	require.InDelta(t, 1, recipe.learningRate(1, 1), 1e-12)
}

func TestValidationSharesNoQuestionWithTraining(t *testing.T) {
	var traces []data.Trace
	for i := range 300 {
		traces = append(traces, data.Trace{Task: []string{"a", "b"}[i%2], Input: fmt.Sprint(i % 100)})
	}
	training, validation, err := splitValidation(traces, 1)
	require.NoError(t, err)
	require.Len(t, training, 270)
	require.Len(t, data.ByTask(validation)["a"], 15)
	require.Len(t, data.ByTask(validation)["b"], 15)
	for _, held := range validation {
		require.False(t, slices.ContainsFunc(training, func(t data.Trace) bool { return t.Input == held.Input }))
	}
	_, other, err := splitValidation(traces, 2)
	require.NoError(t, err)
	require.NotEqual(t, validation, other)
}

// unevenCorpus has 10 traces made of token 1, and 1000 made of token 2.
func unevenCorpus() corpus {
	task := func(token int32, traces int) (task [][]encode.Window) {
		for i := range traces {
			length := 5 + i%10
			task = append(task, []encode.Window{{Tokens: slices.Repeat([]int32{token}, length), Ends: []int{1, length - 1}, Scored: 1}})
		}
		return task
	}
	return corpus{{traces: task(1, 10)}, {traces: task(2, 1000)}}
}

func firstBatches(seed uint64, skip, count int) (batches []encode.Batch) {
	for batch := range unevenCorpus().batches(seed, 3, 64, skip) {
		if batches = append(batches, batch); len(batches) == count {
			break
		}
	}
	return batches
}

func TestBatchesWeighTasksEvenly(t *testing.T) {
	var tokens [3]float64
	for _, batch := range firstBatches(1, 0, 300) {
		require.Equal(t, 3, batch.Rows)
		for _, token := range batch.Tokens {
			tokens[token]++
		}
	}
	require.InDelta(t, 1, tokens[1]/tokens[2], 0.05)
	require.Less(t, tokens[0], 0.15*(tokens[1]+tokens[2]), "padding")
}

func TestDataOrderFollowsFromSeedAndCount(t *testing.T) {
	require.Equal(t, firstBatches(1, 0, 90)[70:], firstBatches(1, 70, 20))
	require.NotEqual(t, firstBatches(1, 0, 5), firstBatches(2, 0, 5))
}

func simulateJudged(scale, bias float64) (traces []judged) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		trace := judged{mistake: data.NoMistake, weight: 1}
		for step := 0; step < 5 && trace.mistake == data.NoMistake; step++ {
			logit := 2 * random.NormFloat64()
			trace.logits = append(trace.logits, logit)
			if random.Float64() < logistic.Sigmoid(scale*logit+bias) {
				trace.mistake = data.Index(step)
			}
		}
		traces = append(traces, trace)
	}
	return traces
}

func TestCalibrationRecoversTheTrueScale(t *testing.T) {
	decision, _ := calibrate(simulateJudged(0.6, -1.5))
	require.InDelta(t, 0.6, decision.Scale, 0.05)
	require.InDelta(t, -1.5, decision.Bias, 0.1)

	decision, _ = calibrate(simulateJudged(-1, 0))
	require.InDelta(t, minScale, decision.Scale, 0, "calibration must not turn the scores upside down")
}

func TestThresholdSeparatesWhatCanBeSeparated(t *testing.T) {
	decision, loss := calibrate([]judged{{[]float64{-3, 3}, 1, 1}, {[]float64{-2, -4}, data.NoMistake, 1}})
	scores := decision.Scores([]float64{-2, 3})
	require.Less(t, scores[0], decision.Threshold)
	require.Greater(t, scores[1], decision.Threshold)
	require.Less(t, loss, 0.2)
}
