package synth_test

import (
	"crypto/sha256"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/data/synth"
	"github.com/misstep/misstep/internal/logistic"
)

// builtIn is listed before any example registers a task.
var builtIn = synth.Tasks()

func ExampleTraces() {
	traces, err := synth.Traces("running_total", 1, 1, 1)
	if err != nil {
		log.Fatal(err)
	}
	for trace := range traces {
		fmt.Println(trace.ID, trace.Mistake != data.NoMistake)
	}
	// Output: running_total/0 true
}

func ExampleRegister() {
	// Each position lists the right step first, and then wrong ones.
	var double func(n, times int) synth.Position
	double = func(n, times int) synth.Position {
		return func() (moves []synth.Move) {
			if times == 0 {
				return []synth.Move{{Text: fmt.Sprint("So the answer is ", n)}}
			}
			for _, result := range []int{2 * n, 2*n + 2} {
				moves = append(moves, synth.Move{Text: fmt.Sprintf("Twice %d is %d.", n, result), Next: double(result, times-1)})
			}
			return moves
		}
	}
	err := synth.Register(synth.Task{
		Name: "doubling", Resembles: []string{"multistep_arithmetic"},
		Pose: func(random *rand.Rand) synth.Problem {
			n := 1 + random.IntN(50)
			return synth.NewProblem(fmt.Sprintf("Double %d three times.", n), double(n, 3))
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	traces, _ := synth.Traces("doubling", 1, 1, 1)
	for trace := range traces {
		fmt.Println(len(trace.Steps), trace.Answer == trace.Target)
	}
	// Output: 4 false
}

func take(t *testing.T, task string, seed uint64, count int) []data.Trace {
	t.Helper()
	series, err := synth.Traces(task, count, 0.6, seed)
	require.NoError(t, err)
	traces := slices.Collect(series)
	require.Len(t, traces, count)
	return traces
}

// The checkers read a trace's text alone, and share no code with the generators.
func TestAnIndependentCheckerConfirmsEveryLabel(t *testing.T) {
	for _, task := range builtIn {
		t.Run(task, func(t *testing.T) {
			traces := take(t, task, 1, 400)
			for _, trace := range traces {
				if chain, ok := chainCheckers[task]; ok {
					chain.check(t, trace)
					continue
				}
				firstMistake := checkers[task]
				if p, ok := procedures[task]; ok {
					firstMistake = p.firstMistake
				}
				require.NotNil(t, firstMistake, "the task has no checker")
				require.Equal(t, int(trace.Mistake), firstMistake(trace), "%s\n\n%s", trace.Input, strings.Join(trace.Steps, "\n"))
				require.True(t, data.StatesAnswer(trace.Steps[len(trace.Steps)-1]))
				require.True(t, trace.Mistake != data.NoMistake || trace.Answer == trace.Target)
			}
			require.InDelta(t, 160, data.Describe(traces)[0].Clean, 35)
		})
	}
}

// A model of a trace's length, layout and stock phrases is fitted on one set of traces and scored on another.
func TestLengthAndLayoutSayLittleOfTheLabel(t *testing.T) {
	features := func(trace data.Trace) []float64 {
		text := strings.Join(trace.Steps, "\n")
		all := []float64{1, float64(len(trace.Steps)), float64(len(text)), float64(len(text)) / float64(len(trace.Steps)), float64(len(trace.Input))}
		for _, mark := range []string{" ", ",", ".", ":", "=", `"`, "So ", "Let", "Now", "the "} {
			all = append(all, float64(strings.Count(text, mark)))
		}
		for i := range all {
			all[i] = math.Log1p(all[i])
		}
		return all
	}
	auroc := func(fit, scored []data.Trace) float64 {
		var examples []logistic.Example
		for _, trace := range fit {
			examples = append(examples, logistic.Example{Features: features(trace), Positive: trace.Mistake != data.NoMistake, Weight: 1})
		}
		weights := logistic.Fit(examples, len(examples[0].Features))
		scores, wrong := make([]float64, len(scored)), make([]bool, len(scored))
		for i, trace := range scored {
			scores[i], wrong[i] = floats.Dot(weights, features(trace)), trace.Mistake != data.NoMistake
		}
		stat.SortWeightedLabeled(scores, wrong, nil)
		hits, alarms, _ := stat.ROC(nil, scores, wrong, nil)
		area := 0.0
		for i := 1; i < len(hits); i++ {
			area += (alarms[i] - alarms[i-1]) * (hits[i] + hits[i-1]) / 2
		}
		return area
	}
	for _, task := range builtIn {
		require.InDelta(t, 0.5, auroc(take(t, task, 1, 500), take(t, task, 2, 500)), 0.1, task)
	}
	// The model does see a leak where there is one.
	leaky := take(t, "swaps", 1, 500)
	for i, trace := range leaky {
		if trace.Mistake != data.NoMistake {
			leaky[i].Steps = trace.Steps[:trace.JudgedSteps()]
		}
	}
	require.Greater(t, auroc(leaky[:250], leaky[250:]), 0.7)
}

func TestTheSeedDecides(t *testing.T) {
	for _, task := range builtIn {
		require.Equal(t, take(t, task, 1, 20), take(t, task, 1, 20))
		require.NotEqual(t, take(t, task, 1, 1)[0].Input, take(t, task, 2, 1)[0].Input)
	}
	_, err := synth.Traces("chess", 1, 0.5, 1)
	require.ErrorContains(t, err, `unknown task "chess"`)
}

// Stored backtracking runs name their questions by seed.
func TestTheDefaultTasksKeepTheirTraces(t *testing.T) {
	hash := sha256.New()
	for _, task := range []string{"grid_walk", "list_edits", "running_total", "trades"} {
		require.NoError(t, data.Write(hash, take(t, task, 1, 50)...))
	}
	require.Equal(t, "1fbbf7be82ff6a57", fmt.Sprintf("%x", hash.Sum(nil)[:8]))
}

func TestEachOfTheFiveTasksHasItsLookAlikesDeclared(t *testing.T) {
	alike := map[string]int{}
	for _, name := range builtIn {
		task, err := synth.Lookup(name)
		require.NoError(t, err)
		alike[strings.Join(task.Resembles, ",")]++
	}
	require.Equal(t, map[string]int{"": 21, "word_sorting": 3, "tracking_shuffled_objects": 3, "logical_deduction": 1, "multistep_arithmetic": 4, "dyck_languages": 1}, alike)
	require.ErrorContains(t, synth.Register(synth.Task{Name: "swaps", Pose: func(*rand.Rand) synth.Problem { return synth.Problem{} }}), "already")
	require.Error(t, synth.Register(synth.Task{Name: "no generator"}))
}

func TestScoredQuestionsAreKnownInAnySpacingAndAfterAnInstruction(t *testing.T) {
	scored := synth.QuestionsOf([]data.Trace{{Input: "( < [ ( )"}})
	for question, want := range map[string]bool{"( < [ ( )": true, "(<[()": true, "Close these. Input: ( < [ ( )": true, "Which finish this?\n( < [ ( )": true, "{ ( < [ ( )": false} {
		require.Equal(t, want, scored.Has(question), question)
	}
}

func TestWordProblemsGoWrongAtTheLabelAndCarryOn(t *testing.T) {
	solution := "She has 4*6=<<4*6=24>>24 eggs.\nShe sells 24 - 9 = <<24-9=15>>15 of them.\nThat earns 15 x 3 = $<<15*3=45>>45.\n#### 45"
	task := synth.WordProblems("eggs", []data.WorkedProblem{{Question: "Ana has 4 boxes of 6 eggs. She keeps 9. The rest sell at $3. What does she earn?", Solution: solution}})
	right := `^(We know this: )?(Ana has 4 boxes of 6 eggs|She keeps 9)\.$|4\*6=(<<4\*6=24>>)?24 |24 - 9 = (<<24-9=15>>)?15 |15 x 3 = \$(<<15\*3=45>>)?45\.|^(####|.*answer is:?) 45$`
	random, wrongSteps := rand.New(rand.NewPCG(1, 1)), map[string]bool{}
	for i := range 500 {
		trace := task.Pose(random).Solve(i%2 == 0, random)
		require.Equal(t, "45", trace.Target)
		require.Equal(t, int(trace.Mistake), slices.IndexFunc(trace.Steps, func(step string) bool { return !re(right).MatchString(step) }), trace.Steps)
		if trace.Mistake == data.NoMistake {
			continue
		}
		wrongSteps[trace.Steps[trace.Mistake]] = true
		for _, step := range trace.Steps[trace.Mistake+1:] {
			if m := re(`(-?[\d.]+ ?[-*x] ?-?[\d.]+) ?= ?\$?(?:<<.*>>)?(-?\d+(?:\.\d+)?)`).FindStringSubmatch(step); m != nil {
				require.InDelta(t, evaluate(m[1]), evaluate(m[2]), 0.01, trace.Steps)
			}
		}
	}
	require.Greater(t, len(wrongSteps), 50)
}
