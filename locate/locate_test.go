package locate_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/locate"
)

func ExampleLikeliest() {
	// Step 3 scores highest, but is the first mistake with probability only 0.9 × 0.4 × 0.7.
	fmt.Println(locate.Likeliest([]float64{0.1, 0.6, 0.7}))
	fmt.Println(locate.Likeliest([]float64{0.1, 0.2}))
	// Output:
	// step 2
	// no mistake
}

func ExampleCheck() {
	trace := data.Trace{Steps: []string{"There are 17 rows.", "Each has 20 + 4 = 24 seats.", "So 17 * 24 = 398.", "And 398 + 1 = 400."}}
	results, err := locate.Check().Locate(context.Background(), []data.Trace{trace})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].StepScores, results[0].Reason)
	// Output: [0 0 1 1] step 3: 17 × 24 is 408, not 398
}

func TestLikeliestMaximisesTheProduct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.Float64Range(0, 1), 0, 20).Draw(t, "scores")
		chances := []float64{1} // no mistake, then each step
		for _, score := range scores {
			chances = append(chances, chances[0]*score)
			chances[0] *= 1 - score
		}
		require.InDelta(t, slices.Max(chances), chances[locate.Likeliest(scores)+1], 1e-12)
	})
}

func TestRandomIsUniformAndIgnoresTheBatch(t *testing.T) {
	var traces []data.Trace
	for i := range 3000 {
		traces = append(traces, data.Trace{Input: fmt.Sprint(i), Steps: []string{"a", "b", "c"}})
	}
	results, err := locate.Random(1).Locate(t.Context(), traces)
	require.NoError(t, err)
	counts := make([]float64, 3)
	for _, result := range results {
		counts[result.Mistake]++
	}
	require.InDeltaSlice(t, []float64{1000, 1000, 1000}, counts, 100)

	some, err := locate.Random(1).Locate(t.Context(), traces[2900:])
	require.NoError(t, err)
	require.Equal(t, results[2900:], some)
}

func TestGoldNeedsALabel(t *testing.T) {
	_, err := locate.Gold().Locate(t.Context(), []data.Trace{{ID: "x", Steps: []string{"a"}}})
	require.EqualError(t, err, "trace x has no label")
}
