package train

import (
	"bytes"
	"context"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/data/synth"
	"github.com/misstep/misstep/internal/model/checkpoint"
	"github.com/misstep/misstep/internal/model/encode"
	"github.com/misstep/misstep/internal/modeltest"
	"github.com/misstep/misstep/locate"
	"github.com/misstep/misstep/model"
)

var worked = []data.WorkedProblem{{Question: "Ana has 4 boxes of 6 eggs. How many eggs?", Solution: "She has 4*6=<<4*6=24>>24 eggs.\n#### 24"}}

// tinyRecipe goes on from a compact network that compiles in a moment.
func tinyRecipe() Recipe {
	recipe := CompactRecipe()
	recipe.Base, recipe.MaxUpdates, recipe.BatchRows, recipe.Validations = modeltest.Compact(), 12, 2, 1
	return recipe
}

// benchmarkLike gives the toy tasks the names of real ones, which generators resemble.
func benchmarkLike(t *testing.T) []data.Trace {
	traces := toyTraces(t)
	for i, trace := range traces {
		traces[i].Task = map[string]string{"red": "word_sorting", "green": "dyck_languages", "blue": "logical_deduction"}[trace.Task]
	}
	return traces
}

func lines(t *testing.T, path ...string) int {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return bytes.Count(content, []byte("\n"))
}

func TestAFoldSeesNothingLikeItsTask(t *testing.T) {
	traces, study := benchmarkLike(t), Study{Recipe: tinyRecipe(), Dir: t.TempDir()}
	table, err := study.HeldOutGenerated(t.Context(), traces, worked, "word_sorting")
	require.NoError(t, err)
	require.Equal(t, data.Test, table.Part)
	require.Equal(t, []string{"held-out-generated", "held-out-checked"}, []string{table.Rows[0].Locator, table.Rows[1].Locator})
	require.Equal(t, table.Traces["word_sorting"], lines(t, study.Dir, "fold-word_sorting", "predictions-checked.jsonl"))

	shared, fold := load(t, filepath.Join(study.Dir, "shared")), load(t, filepath.Join(study.Dir, "fold-word_sorting"))
	for _, task := range []string{"word_sorting", "alphabetical_order", "acronym", "brackets", "line_up"} {
		require.NotContains(t, fold.Config.Training.Tasks, task)
	}
	require.Contains(t, shared.Config.Training.Tasks, wordProblemTask)
	require.Equal(t, shared.Weights, fold.Weights)
	for _, trace := range traces {
		require.Equal(t, trace.Task != "word_sorting" && trace.Part() == data.Dev, fold.TrainedOn[trace.Fingerprint()])
	}

	// What a base has seen stays with it, through any number of stages.
	onlyGenerator := Run{Recipe: tinyRecipe(), HoldOut: "multistep_arithmetic", Dir: t.TempDir()}
	onlyGenerator.Recipe.Base, traces[0].Task = filepath.Join(study.Dir, "fold-word_sorting"), "multistep_arithmetic"
	require.ErrorContains(t, onlyGenerator.Train(t.Context(), traces), "was trained on a generator that resembles it")
	refused := Run{Recipe: tinyRecipe(), HoldOut: "dyck_languages", Practice: heldOutShares.practice(nil, nil).withLabelled(0.5), Dir: t.TempDir()}
	require.ErrorContains(t, refused.Train(t.Context(), traces), "the generator brackets resembles it")
	for _, task := range heldOutShares.practice(nil, nil, "trades").Tasks {
		require.NotContains(t, []string{"trades", "swaps", "ledger"}, task.Name, "a generated task has look-alikes too")
	}
}

func TestCautionUndoesAnOffset(t *testing.T) {
	decision := cautious([]judged{{[]float64{1, 4, 1}, 1, 1}, {[]float64{1.2, 1}, data.NoMistake, 1}})
	require.InDelta(t, -3, decision.Bias, 0, "the middle of -2 to -4, where both traces come out right")
	scores := decision.Scores([]float64{1.2, 4})
	require.True(t, scores[0] < decision.Threshold && decision.Threshold < scores[1])
}

func TestAdaptedStudyTrainsOnDevAloneAndResumes(t *testing.T) {
	traces, study := benchmarkLike(t), Study{Recipe: tinyRecipe(), Dir: t.TempDir()}
	study.Recipe.Validations = 2
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	study.Log = onLog{"update 6: validation": cancel}
	_, err := study.Adapted(ctx, traces, nil)
	require.ErrorIs(t, err, context.Canceled)

	var log bytes.Buffer
	study.Log = &log
	table, err := study.Adapted(t.Context(), traces, nil)
	require.NoError(t, err)
	require.Contains(t, log.String(), "Resuming after update 6")
	require.Zero(t, table.LeftOut)

	final := load(t, filepath.Join(study.Dir, "model"))
	require.True(t, final.Config.UsesCheck)
	for _, trace := range traces {
		require.Equal(t, trace.Part() == data.Dev, final.TrainedOn[trace.Fingerprint()])
	}
	for _, file := range []string{"adapted.jsonl", "adapted-classifier.jsonl"} {
		require.Equal(t, len(inPart(traces, data.Test)), lines(t, study.Dir, file))
	}
}

func TestPracticeKeepsToItsSharesAndPosesNoScoredQuestion(t *testing.T) {
	base := load(t, modeltest.Compact())
	encoder, err := encode.New(base.Tokenizer, base.Config.Encoding())
	require.NoError(t, err)
	defer encoder.Close()
	task := func(name string, questions ...string) synth.Task {
		return synth.Task{Name: name, Pose: func(random *rand.Rand) synth.Problem {
			return synth.NewProblem(questions[random.IntN(len(questions))], func() []synth.Move { return []synth.Move{{Text: "a"}, {Text: "b"}} })
		}}
	}
	practice := &Practice{
		Tasks: []PracticeTask{{Task: task("one", "x", "c c c"), Share: 1}, {Task: task("three", "y y y y y y"), Share: 3}},
		Avoid: synth.QuestionsOf([]data.Trace{{Input: "C  c c"}}),
	}
	generated, validation, err := practice.generate(t.Context(), encoder, "run", 8000, 0)
	require.NoError(t, err)
	require.False(t, slices.ContainsFunc(validation, func(trace data.Trace) bool { return trace.Input == "c c c" }))
	tokens, drawn := map[float64]float64{}, 0
	for trace := range generated.draws(rand.New(rand.NewPCG(1, 1))) {
		if tokens[size(trace)] += size(trace); drawn == 500 {
			break
		}
		drawn++
	}
	require.Equal(t, []float64{7, 12}, slices.Sorted(maps.Keys(tokens)), "the lengths of x and of y, each with a step and its slip")
	require.InDelta(t, 3, tokens[12]/tokens[7], 0.05)

	practice.Tasks[0].Task = task("stuck", "c c c")
	_, _, err = practice.generate(t.Context(), encoder, "run", 8000, 0)
	require.ErrorContains(t, err, "poses only questions that are to be scored")
}

func TestTheNetworkFollowsTheBaseAndTheFolder(t *testing.T) {
	study := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(study, "fold-blue"), os.DirFS(modeltest.UnfinishedRun())))
	require.NoError(t, os.Remove(filepath.Join(study, "fold-blue", "config.json")))
	for _, dir := range []string{modeltest.Checkpoint(), study} {
		require.Equal(t, DefaultRecipe(), RecipeFor("", dir), "an earlier run must resume")
	}
	require.Equal(t, CompactRecipe(), RecipeFor("", t.TempDir()))
	require.Equal(t, CompactRecipe(), RecipeFor("", modeltest.Compact()))
	require.False(t, RecipeFor(modeltest.Base(), "").Compact)
	for _, base := range []string{checkpoint.ShippedName, modeltest.Compact()} {
		require.Less(t, RecipeFor(base, "").LearningRate, CompactRecipe().LearningRate)
	}
}

func TestCalibrationKeepsItsRateOnNewTraces(t *testing.T) {
	generate := func(seed uint64) []data.Trace {
		series, err := synth.Traces("grid_walk", 500, 0.2, seed)
		require.NoError(t, err)
		return slices.Collect(series)
	}
	calibration := Calibration{Checkpoint: modeltest.Compact(), FalseAlarms: 0.1, Dir: t.TempDir()}
	point, err := calibration.Run(t.Context(), generate(1))
	require.NoError(t, err)
	require.InDelta(t, 0.095, float64(point.FalseAlarms)/float64(point.Clean), 0.005)
	require.Equal(t, load(t, modeltest.Compact()).Weights, load(t, calibration.Dir).Weights)

	classifier, err := model.Load(calibration.Dir)
	require.NoError(t, err)
	defer classifier.Close()
	clean := slices.DeleteFunc(generate(2), func(trace data.Trace) bool { return trace.Mistake != data.NoMistake })
	results, err := classifier.Locate(t.Context(), clean)
	require.NoError(t, err)
	alarms := slices.DeleteFunc(results, func(result locate.Result) bool { return result.Mistake == data.NoMistake })
	require.InDelta(t, 0.1, float64(len(alarms))/float64(len(clean)), 0.05)

	for want, c := range map[string]Calibration{
		"needs at least 999 clean traces": {Checkpoint: modeltest.Compact(), FalseAlarms: 0.001, Dir: t.TempDir()},
		"want a share between 0 and 1":    {FalseAlarms: 5},
		"holds another model":             {Checkpoint: modeltest.Compact(), FalseAlarms: 0.1, Dir: modeltest.Copy(t, modeltest.Checkpoint())},
	} {
		_, err := c.Run(t.Context(), clean)
		require.ErrorContains(t, err, want)
	}
}

func TestFormatVersion2RunResumes(t *testing.T) {
	run := Run{Recipe: tinyRecipe(), Dir: modeltest.Copy(t, modeltest.UnfinishedCompactRun())}
	run.Recipe.Validations = 2
	var log strings.Builder
	run.Log = &log
	require.NoError(t, run.Train(t.Context(), toyTraces(t)))
	require.Contains(t, log.String(), "Resuming after update 6")
	require.True(t, load(t, run.Dir).Config.Training.Finished)
}
