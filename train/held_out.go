package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/eval"
)

const foldPrefix = "fold-"

// HeldOut runs a fold for each of the given tasks, or for every task if none is
// given. A fold trains on the other tasks alone, and scores all of its own.
//
// Each fold leaves a checkpoint and predictions.jsonl in "fold-TASK". With every
// fold done, held-out.jsonl holds them all.
func (s Study) HeldOut(ctx context.Context, traces []data.Trace, tasks ...string) (eval.Table, error) {
	s.Log = cmp.Or(s.Log, io.Discard)
	if err := validateFolds(traces, tasks); err != nil {
		return eval.Table{}, err
	}
	return s.folds(ctx, traces, eval.Options{Tasks: tasks}, Run.Train, &column{name: "held-out"})
}

// HeldOutGenerated is HeldOut with generated problems, and scores the test parts. One stage, in
// "shared", learns the worked problems and the generators that resemble none of the traces' tasks.
// Each fold has its weights, and takes its calibration from the other tasks.
//
// With every fold done, held-out-generated.jsonl holds the predictions of the classifier
// alone, and held-out-checked.jsonl those with the arithmetic check.
func (s Study) HeldOutGenerated(ctx context.Context, traces []data.Trace, worked []data.WorkedProblem, tasks ...string) (eval.Table, error) {
	s.Log = cmp.Or(s.Log, io.Discard)
	if err := validateFolds(traces, tasks); err != nil {
		return eval.Table{}, err
	}
	fmt.Fprintln(s.Log, "The stage that all folds share")
	shared := Run{Recipe: s.Recipe, Practice: heldOutShares.practice(traces, worked, data.Tasks(traces)...), Dir: filepath.Join(s.Dir, "shared"), Log: s.Log}
	if err := shared.Train(ctx, nil); err != nil {
		return eval.Table{}, err
	}
	s.Recipe.Base, s.Recipe.Window = shared.Dir, 0
	return s.folds(ctx, traces, eval.Options{Tasks: tasks, Part: data.Test}, Run.calibrateForUnseen,
		&column{name: "held-out-generated"}, &column{name: "held-out-checked", checked: true})
}

func validateFolds(traces []data.Trace, tasks []string) error {
	if len(data.Tasks(traces)) < 2 {
		return errors.New(`a held-out study needs two tasks or more: give a file for each, or a "task" key in each trace`)
	}
	for _, task := range tasks {
		if _, _, err := data.SplitTask(traces, task); err != nil {
			return err
		}
	}
	return nil
}

func (s Study) folds(ctx context.Context, traces []data.Trace, options eval.Options, makeFold func(Run, context.Context, []data.Trace) error, columns ...*column) (eval.Table, error) {
	if options.Part = cmp.Or(s.Part, options.Part); len(options.Tasks) == 0 {
		options.Tasks = data.Tasks(traces)
	}
	done := map[string]bool{}
	for _, task := range options.Tasks {
		fmt.Fprintf(s.Log, "Holding out %s\n", task)
		run := Run{Recipe: s.Recipe, HoldOut: task, Dir: filepath.Join(s.Dir, foldPrefix+url.PathEscape(task)), Log: s.Log}
		if err := makeFold(run, ctx, traces); err != nil {
			return eval.Table{}, err
		}
		heldOut := inPart(data.ByTask(traces)[task], options.Part)
		for _, c := range columns {
			results, err := c.score(ctx, run.Dir, heldOut, s.Log)
			if err == nil && s.Part == "" {
				err = writePredictions(filepath.Join(run.Dir, withSuffix("predictions", c.checked)+".jsonl"), heldOut, results)
			}
			if err != nil {
				return eval.Table{}, err
			}
		}
		done[task] = true
	}
	if len(done) == len(data.Tasks(traces)) && s.Part == "" {
		if err := s.writeColumns(columns); err != nil {
			return eval.Table{}, err
		}
	}
	return compare(ctx, traces, options, columns)
}
