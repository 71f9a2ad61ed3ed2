package train

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/eval"
	"github.com/misstep/misstep/locate"
)

const (
	foldPrefix = "fold-"
	// studyUpdates lets two cores finish five folds in about an hour.
	studyUpdates = 200
)

// StudyRecipe is DefaultRecipe, cut to the length that the documented folds have.
func StudyRecipe() Recipe {
	recipe := DefaultRecipe()
	recipe.MaxUpdates = studyUpdates
	return recipe
}

// A Study trains and scores several checkpoints, in one folder.
type Study struct {
	Recipe Recipe
	Dir    string
	// Log receives progress, if it is not nil.
	Log io.Writer
}

// HeldOut runs a fold for each of the given tasks, or for every task if none is
// given. A fold trains on the other tasks alone, and scores all of its own.
//
// Each fold leaves a checkpoint and predictions.jsonl in "fold-TASK". With every
// fold done, held-out.jsonl holds them all. Finished work is not done again.
func (s Study) HeldOut(ctx context.Context, traces []data.Trace, tasks ...string) (eval.Table, error) {
	s.Log = cmp.Or(s.Log, io.Discard)
	all := data.Tasks(traces)
	if len(all) < 2 {
		return eval.Table{}, errors.New(`a held-out study needs two tasks or more: give a file for each, or a "task" key in each trace`)
	}
	if len(tasks) == 0 {
		tasks = all
	}
	var scored []data.Trace
	var results []locate.Result
	byTask := map[string]map[uint64]locate.Result{}
	for _, task := range tasks {
		heldOut, _, err := data.SplitTask(traces, task)
		if err != nil {
			return eval.Table{}, err
		}
		fmt.Fprintf(s.Log, "Holding out %s\n", task)
		dir := filepath.Join(s.Dir, foldPrefix+url.PathEscape(task))
		if err := (Run{Recipe: s.Recipe, HoldOut: task, Dir: dir, Log: s.Log}).Train(ctx, traces); err != nil {
			return eval.Table{}, err
		}
		if byTask[task], err = foldScores(ctx, dir, heldOut, s.Log); err != nil {
			return eval.Table{}, err
		}
		for _, trace := range heldOut {
			scored, results = append(scored, trace), append(results, byTask[task][trace.Fingerprint()])
		}
		if err := writePredictions(filepath.Join(dir, "predictions.jsonl"), heldOut, results[len(results)-len(heldOut):]); err != nil {
			return eval.Table{}, err
		}
	}
	if len(byTask) == len(all) {
		if err := writePredictions(filepath.Join(s.Dir, "held-out.jsonl"), scored, results); err != nil {
			return eval.Table{}, err
		}
	}
	stored := locate.Func(func(trace data.Trace) (locate.Result, error) { return byTask[trace.Task][trace.Fingerprint()], nil })
	return eval.Compare(ctx, traces, eval.Options{Tasks: tasks}, eval.Entry{Name: "held-out", Locator: stored})
}

func writePredictions(path string, traces []data.Trace, results []locate.Result) error {
	var content bytes.Buffer
	if err := eval.WritePredictions(&content, traces, results); err != nil {
		return err
	}
	return renameio.WriteFile(path, content.Bytes(), 0o644)
}
