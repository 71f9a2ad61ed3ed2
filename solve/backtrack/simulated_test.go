package backtrack_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/data/synth"
	"github.com/misstep/misstep/llm"
	"github.com/misstep/misstep/locate"
	"github.com/misstep/misstep/solve/backtrack"
)

func oracle(problem synth.Problem) locate.Func {
	return func(trace data.Trace) (locate.Result, error) {
		for i, step := range trace.Steps {
			if right, _, err := problem.NextSteps(trace.Steps[:i]); err != nil || step != right {
				return locate.Result{Mistake: data.Index(i)}, err
			}
		}
		return locate.Result{Mistake: data.NoMistake}, nil
	}
}

func TestTheTrueLocationRepairsASimulatedGenerator(t *testing.T) {
	const count, errorRate = 400, 0.2
	for _, task := range []string{"grid_walk", "list_edits", "running_total", "trades"} { // In these, every step but the answer can go wrong.
		series, err := synth.Problems(task, count, 1)
		require.NoError(t, err)
		problems := slices.Collect(series)
		generator, err := llm.Simulated(problems, errorRate, 1)
		require.NoError(t, err)

		var wrongAtOnce, fixed int
		for _, problem := range problems {
			result, err := backtrack.Solve(t.Context(), generator, oracle(problem), problem.Question, backtrack.DefaultSettings())
			require.NoError(t, err)
			again, err := backtrack.Solve(t.Context(), generator, oracle(problem), problem.Question, backtrack.DefaultSettings())
			require.NoError(t, err)
			require.Equal(t, result, again)

			record := backtrack.Grade(data.Trace{Target: problem.Target}, "simulated", result)
			if result.Outcome == backtrack.NoMistake {
				require.True(t, *record.RightAfter)
			}
			if result.Located.Mistake == 0 {
				wrongAtOnce++
			}
			if !*record.RightBefore && *record.RightAfter {
				fixed++
			}
		}
		require.InDelta(t, errorRate, float64(wrongAtOnce)/count, 0.06, task)
		require.Greater(t, fixed, count/10, task)
	}
}
