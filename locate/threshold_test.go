package locate_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/locate"
)

func TestAThresholdAlarmsExactlyWhenAStreamWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores, threshold := rapid.SliceOf(rapid.Float64Range(0, 1)).Draw(t, "scores"), rapid.Float64Range(0.01, 1).Draw(t, "threshold")
		named := locate.AtThreshold(scores, threshold)
		require.Equal(t, slices.ContainsFunc(scores, func(s float64) bool { return s >= threshold }), named != data.NoMistake)
		require.True(t, named == data.NoMistake || scores[named] >= threshold)
	})
	// 0.3 against 0.7 × 0.9.
	require.Equal(t, data.Index(1), locate.AtThreshold([]float64{0.3, 0.9}, 0.2))
}

func TestAThresholdKeepsTheReasonWithItsStep(t *testing.T) {
	stored := locate.Func(func(data.Trace) (locate.Result, error) {
		return locate.Result{Mistake: 0, StepScores: []float64{0.6, 1}}, nil
	})
	traces := []data.Trace{{Steps: []string{"Let me see.", "2 + 2 = 5"}, Labelled: true, Mistake: 0}}
	results, err := locate.WithThreshold(stored, 0.7).Locate(t.Context(), traces)
	require.NoError(t, err)
	require.Equal(t, "step 2: 2 + 2 is 4, not 5", results[0].Reason)

	results, err = locate.WithThreshold(locate.Gold(), 0.7).Locate(t.Context(), traces)
	require.NoError(t, err)
	require.Equal(t, data.Index(0), results[0].Mistake)
}
