package backtrack_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/llm"
	"github.com/misstep/misstep/locate"
	"github.com/misstep/misstep/solve/backtrack"
)

// A script answers from the prefill at temperature 0, and with its samples in turn otherwise.
type script struct {
	greedy   map[string]string
	samples  []llm.Reply
	requests []llm.Request
}

func (s *script) Generate(_ context.Context, request llm.Request) (llm.Reply, error) {
	s.requests = append(s.requests, request)
	if request.Temperature == 0 {
		return llm.Reply{Text: s.greedy[request.Prefill]}, nil
	}
	reply := s.samples[0]
	s.samples = append(s.samples[1:], reply)
	return reply, nil
}

func sums(samples ...llm.Reply) *script {
	return &script{samples: samples, greedy: map[string]string{
		"":                        "2 + 3 = 5",
		"2 + 3 = 5\n":             "5 + 4 = 8",
		"2 + 3 = 5\n5 + 4 = 8\n":  "So the answer is 8",
		"2 + 3 = 5\n5 + 4 = 9\n":  "So the answer is 9",
		"2 + 3 = 5\n5 + 4 = 10\n": "So the answer is 10",
	}}
}

func naming(step data.Index) locate.Locator {
	return locate.Func(func(data.Trace) (locate.Result, error) { return locate.Result{Mistake: step}, nil })
}

func ExampleSolve() {
	// In use, these come from llm.Connect and locate.Dial.
	generator, locator := sums(llm.Reply{Text: "5 + 4 = 9"}), naming(1)
	result, err := backtrack.Solve(context.Background(), generator, locator, "2 + 3 + 4?", backtrack.DefaultSettings())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Located.Mistake, result.Outcome+":", result.Original.Answer, "became", result.Final.Answer)
	// Output: step 2 replaced: 8 became 9
}

func solve(t *testing.T, generator llm.Generator, locator locate.Locator) backtrack.Result {
	t.Helper()
	result, err := backtrack.Solve(t.Context(), generator, locator, "2 + 3 + 4?", backtrack.DefaultSettings())
	require.NoError(t, err)
	return result
}

func TestTheFiveSteps(t *testing.T) {
	generator := sums(
		llm.Reply{Text: " 5 +  4 = 8", LogProb: new(-0.1)},
		llm.Reply{Text: "5 + 4 = 10", LogProb: new(-3.0)},
		llm.Reply{Text: "5 + 4 = 9", LogProb: new(-2.0), PrefillInPrompt: true})
	result := solve(t, generator, naming(1))
	require.Equal(t, []string{"2 + 3 = 5", "5 + 4 = 8", "So the answer is 8"}, result.Original.Steps)
	require.Equal(t, []string{"2 + 3 = 5", "5 + 4 = 9", "So the answer is 9"}, result.Final.Steps)
	require.True(t, result.PrefillInPrompt)

	var temperatures []float64
	seeds := map[int64]bool{}
	for _, request := range generator.requests {
		require.Equal(t, "\n", request.Stop)
		temperatures = append(temperatures, request.Temperature)
		if request.Temperature == 1 {
			require.Equal(t, "2 + 3 = 5\n", request.Prefill)
			seeds[request.Seed] = true
		}
	}
	require.Equal(t, []float64{0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 0}, temperatures)
	require.Len(t, seeds, 8)
}

func TestWithoutLogProbabilitiesTheFirstNewSampleWins(t *testing.T) {
	generator := sums(llm.Reply{Text: "5 + 4 = 8"}, llm.Reply{Text: "5 + 4 = 10"}, llm.Reply{Text: "5 + 4 = 9"})
	require.Equal(t, "10", solve(t, generator, naming(1)).Final.Answer)
}

func TestTracesThatStand(t *testing.T) {
	for want, result := range map[backtrack.Outcome]backtrack.Result{
		backtrack.Unchanged: solve(t, sums(llm.Reply{Text: "5 + 4 = 8"}, llm.Reply{}), naming(1)),
		backtrack.NoMistake: solve(t, sums(), naming(data.NoMistake)),
		backtrack.Empty:     solve(t, &script{}, naming(0)),
	} {
		require.Equal(t, want, result.Outcome)
		require.Equal(t, result.Original, result.Final)
	}
}

func TestWhereATraceEnds(t *testing.T) {
	spaced := &script{greedy: map[string]string{"": "a", "a\n\n": "b"}}
	require.Equal(t, []string{"a", "b"}, solve(t, spaced, naming(data.NoMistake)).Final.Steps)

	settings := backtrack.DefaultSettings()
	settings.MaxSteps = 2
	result, err := backtrack.Solve(t.Context(), sums(), naming(data.NoMistake), "q", settings)
	require.NoError(t, err)
	require.Equal(t, backtrack.Solution{Steps: []string{"2 + 3 = 5", "5 + 4 = 8"}}, result.Final)

	_, err = backtrack.Solve(t.Context(), sums(), naming(2), "q", settings)
	require.EqualError(t, err, "the locator named step 3 of a trace with 2")
}
