package train

import (
	"bytes"
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/eval"
	"github.com/misstep/misstep/internal/model/checkpoint"
	"github.com/misstep/misstep/internal/modeltest"
)

// toyRun is the run that made modeltest's Checkpoint and UnfinishedRun.
func toyRun(dir string) Run {
	recipe := DefaultRecipe()
	recipe.Base, recipe.Epochs, recipe.MaxUpdates, recipe.LearningRate = modeltest.Base(), 100, 80, 0.01
	return Run{Recipe: recipe, HoldOut: "blue", Dir: dir}
}

func toyTraces(t *testing.T) []data.Trace {
	t.Helper()
	traces, err := data.Load(data.NeedLabel, modeltest.Traces())
	require.NoError(t, err)
	return traces
}

func load(t *testing.T, dir string) *checkpoint.Checkpoint {
	t.Helper()
	loaded, err := checkpoint.Load(dir)
	require.NoError(t, err)
	return loaded
}

// onLog is a log that calls a function when a line starts with its key.
type onLog map[string]func()

func (o onLog) Write(line []byte) (int, error) {
	for prefix, call := range o {
		if bytes.HasPrefix(line, []byte(prefix)) {
			call()
		}
	}
	return len(line), nil
}

func TestStoppedRunsResumeToTheSameWeights(t *testing.T) {
	traces := toyTraces(t)
	whole := toyRun(t.TempDir())
	var killed string
	// This line comes after the checkpoint is saved and before the optimizer's state is.
	whole.Log = onLog{"update 40: validation": func() { killed = modeltest.Copy(t, whole.Dir) }}
	require.NoError(t, whole.Train(t.Context(), traces))
	want := load(t, whole.Dir)
	require.Greater(t, want.Config.Training.BestUpdate, 40, "the comparisons need weights from after the stops")

	t.Run("killed, then interrupted", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		run, resumedAt20 := toyRun(killed), false
		run.Log = onLog{"Resuming after update 20": func() { resumedAt20 = true }, "update 40: validation": cancel}
		require.ErrorIs(t, run.Train(ctx, traces), context.Canceled)
		require.True(t, resumedAt20)

		var log bytes.Buffer
		run.Log = &log
		require.NoError(t, run.Train(t.Context(), traces))
		require.Contains(t, log.String(), "Resuming after update 40")
		require.Equal(t, want.Config, load(t, killed).Config) // It holds the weights' checksum.
		require.NoFileExists(t, filepath.Join(killed, "optimizer.safetensors"))
	})

	t.Run("the whole backbone is trained", func(t *testing.T) {
		base, err := checkpoint.LoadBase(t.Context(), modeltest.Base(), 1, nil)
		require.NoError(t, err)
		for name, before := range base.Weights {
			require.NotEqual(t, before.Values, want.Weights[name].Values, name)
		}
	})

	t.Run("the config records the run", func(t *testing.T) {
		require.Equal(t, map[string]int{"red": 40, "green": 30}, want.Config.Training.Tasks)
		require.Equal(t, "blue", want.Config.Training.HeldOut)
		require.True(t, strings.HasPrefix(want.Config.Base.Revision, "sha256:"))
		for _, trace := range traces {
			require.Equal(t, trace.Task != "blue", want.TrainedOn[trace.Fingerprint()])
		}
	})
}

func TestFormatVersion1RunResumes(t *testing.T) {
	run := toyRun(modeltest.Copy(t, modeltest.UnfinishedRun()))
	var log bytes.Buffer
	run.Log = &log
	require.NoError(t, run.Train(t.Context(), toyTraces(t)))
	require.Contains(t, log.String(), "Resuming after update 40")
	got, want := load(t, run.Dir), load(t, modeltest.Checkpoint())
	require.InDeltaSlice(t, want.Weights["step_head.weight"].Values, got.Weights["step_head.weight"].Values, 1e-3)
}

func TestNaNStopsTheRunAndKeepsTheCheckpoint(t *testing.T) {
	run := toyRun(modeltest.Copy(t, modeltest.UnfinishedRun()))
	before := load(t, run.Dir)
	state, err := checkpoint.LoadOptimizerState(run.Dir)
	require.NoError(t, err)
	state.Tensors["first_moment/step_head.bias"].Values[0] = float32(math.NaN())
	require.NoError(t, state.Save(run.Dir))

	err = run.Train(t.Context(), toyTraces(t))
	require.ErrorContains(t, err, "NaN")
	require.ErrorContains(t, err, "keeps the checkpoint of update 40")
	require.Equal(t, before, load(t, run.Dir))
}

func TestEarlyStoppingKeepsTheBestWeights(t *testing.T) {
	run := toyRun(modeltest.Copy(t, modeltest.UnfinishedRun()))
	state, err := checkpoint.LoadOptimizerState(run.Dir)
	require.NoError(t, err)
	state.BestUpdate, state.BestLoss = 20, 0 // No validation can beat this.
	require.NoError(t, state.Save(run.Dir))
	before := load(t, run.Dir)

	var log bytes.Buffer
	run.Log = &log
	require.NoError(t, run.Train(t.Context(), toyTraces(t)))
	require.Contains(t, log.String(), "update 60: validation")
	require.Contains(t, log.String(), "Stopping early")
	require.NotContains(t, log.String(), "update 80: validation")
	require.Equal(t, before.Weights, load(t, run.Dir).Weights)
}

func TestTrainRefuses(t *testing.T) {
	traces := toyTraces(t)
	for want, change := range map[string]func(*Run){
		`unknown task "pink": the data has blue, green, red`: func(r *Run) { r.HoldOut = "pink" },
		"was trained on it":             func(r *Run) { r.HoldOut, r.Recipe.Base = "red", modeltest.Checkpoint() },
		"other data or settings":        func(r *Run) { r.Dir, r.Recipe.Seed = modeltest.Copy(t, modeltest.Checkpoint()), 2 },
		"will not overwrite":            func(r *Run) { r.Dir = modeltest.Copy(t, modeltest.Base()) },
		"the window is 129 tokens":      func(r *Run) { r.Recipe.Window = 129 },
		"the learning rate is NaN":      func(r *Run) { r.Recipe.LearningRate = math.NaN() },
		"base ./absent: no such folder": func(r *Run) { r.Recipe.Base = "./absent" },
		"another process is training": func(r *Run) {
			lock := flock.New(filepath.Join(r.Dir, ".lock"))
			require.NoError(t, lock.Lock())
			t.Cleanup(func() { _ = lock.Close() })
		},
	} {
		run := toyRun(t.TempDir())
		change(&run)
		require.ErrorContains(t, run.Train(t.Context(), traces), want)
	}
	require.ErrorContains(t, toyRun(t.TempDir()).Train(t.Context(), traces[70:]), "leaves nothing to train on")
	require.ErrorContains(t, toyRun(t.TempDir()).Train(t.Context(), traces[69:]), "too little data")
}

func TestALockThatIsAboutToEndIsWaitedFor(t *testing.T) {
	dir := t.TempDir()
	dying, err := lockFolder(t.Context(), dir)
	require.NoError(t, err)
	time.AfterFunc(100*time.Millisecond, func() { _ = dying.Close() })
	lock, err := lockFolder(t.Context(), dir)
	require.NoError(t, err)
	require.NoError(t, lock.Close())
}

func TestHeldOutStudy(t *testing.T) {
	traces := toyTraces(t)[40:] // green and blue
	study := Study{Recipe: toyRun("").Recipe, Dir: t.TempDir()}
	table, err := study.HeldOut(t.Context(), traces, "green")
	require.NoError(t, err)
	require.Equal(t, map[string]int{"green": 30}, table.Traces)
	require.NoFileExists(t, filepath.Join(study.Dir, "held-out.jsonl"))

	folds, err := OpenFolds(study.Dir)
	require.NoError(t, err)
	_, err = folds.Locate(t.Context(), traces[30:])
	require.ErrorContains(t, err, `no finished fold for the task "blue"`)

	var log bytes.Buffer
	study.Log = &log
	table, err = study.HeldOut(t.Context(), traces)
	require.NoError(t, err)
	require.Contains(t, log.String(), "fold-green already holds this run")
	require.Zero(t, table.LeftOut, "no fold may have seen a trace that it scores")
	require.Greater(t, table.Rows[0].Mean.Accuracy.Value, 0.9, "the rule is the same in every task")
	require.Equal(t, map[string]int{"green": 30}, load(t, filepath.Join(study.Dir, "fold-blue")).Config.Training.Tasks)

	folds, err = OpenFolds(study.Dir)
	require.NoError(t, err)
	defer folds.Close()
	content, err := os.ReadFile(filepath.Join(study.Dir, "held-out.jsonl"))
	require.NoError(t, err)
	predictions, err := eval.ReadPredictions(bytes.NewReader(content), "held-out.jsonl")
	require.NoError(t, err)
	again, err := eval.Compare(t.Context(), traces, eval.Options{}, eval.Entry{Locator: folds}, eval.Entry{Locator: predictions})
	require.NoError(t, err)
	require.Equal(t, table.Rows[0].Mean.Accuracy, again.Rows[0].Mean.Accuracy)
	require.Equal(t, table.Rows[0].Mean.Accuracy, again.Rows[1].Mean.Accuracy)
}

func TestStoredScoresServeOnlyTheirOwnWeights(t *testing.T) {
	stored, err := os.ReadFile("testdata/scores-v1.json")
	require.NoError(t, err)
	trace := data.Trace{Input: "q", Steps: []string{"a"}}
	score := func(cache []byte) float64 {
		dir := modeltest.Copy(t, modeltest.Checkpoint())
		require.NoError(t, os.WriteFile(filepath.Join(dir, "scores.json"), cache, 0o644))
		results, err := cachedScores(t.Context(), dir, false, []data.Trace{trace}, io.Discard)
		require.NoError(t, err)
		return results[trace.Fingerprint()].StepScores[0]
	}
	require.InDelta(t, 0.25, score(stored), 0)
	require.NotEqual(t, 0.25, score(bytes.Replace(stored, []byte(`sha256":"`), []byte(`sha256":"0`), 1)))
}
