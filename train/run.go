package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/model/checkpoint"
)

// A Run trains one checkpoint.
type Run struct {
	Recipe Recipe
	// HoldOut names a task to keep out of training and validation, if it is not empty.
	HoldOut string
	// Practice adds generated problems, if it is not nil. It needs the compact network and Recipe.MaxUpdates.
	Practice *Practice
	// Dir receives the checkpoint, and holds the optimizer's state until the run ends.
	Dir string
	// Log receives progress, if it is not nil.
	Log io.Writer

	usesCheck bool
}

// Train fine-tunes the base on labelled traces, and leaves the checkpoint that validated best in r.Dir.
//
// If r.Dir holds this same run, Train resumes it, or returns at once where it has
// finished. It refuses a folder that holds another. When ctx ends it saves its
// place and returns ctx's error.
func (r Run) Train(ctx context.Context, traces []data.Trace) error {
	r.Log = cmp.Or(r.Log, io.Discard)
	traces, err := r.trainable(traces)
	if err != nil {
		return err
	}
	var training, validation []data.Trace
	if len(traces) > 0 || r.Practice == nil {
		if training, validation, err = splitValidation(traces, r.Recipe.Seed); err != nil {
			return err
		}
	}
	start, err := r.startingPoint(ctx, traces)
	if err != nil {
		return err
	}

	lock, err := lockFolder(ctx, r.Dir)
	if err != nil {
		return err
	}
	defer lock.Close()

	state, finished, err := r.earlierWork(start.Config.Training.Run)
	if err != nil {
		return err
	}
	if finished {
		fmt.Fprintf(r.Log, "%s already holds this run, finished\n", r.Dir)
		return checkpoint.RemoveOptimizerState(r.Dir)
	}
	loop, err := newLoop(ctx, r, start, training, validation, state)
	if err != nil {
		return err
	}
	defer loop.close()
	if err := loop.run(ctx); err != nil {
		return err
	}
	return r.finish()
}

func (r Run) trainable(traces []data.Trace) (_ []data.Trace, err error) {
	if err := cmp.Or(r.Recipe.validate(), data.ValidateLabelled(traces)); err != nil {
		return nil, err
	}
	if r.HoldOut != "" {
		if _, traces, err = data.SplitTask(traces, r.HoldOut); err == nil && len(traces) == 0 {
			err = fmt.Errorf("holding out %s leaves nothing to train on", r.HoldOut)
		}
	}
	if err == nil && r.Practice != nil {
		err = r.Practice.validate(r.Recipe, r.HoldOut, traces)
	}
	return traces, err
}

func (r Run) earlierWork(run string) (state checkpoint.OptimizerState, finished bool, err error) {
	config, err := checkpoint.LoadConfig(r.Dir)
	if err != nil && !errors.Is(err, checkpoint.ErrMissing) {
		return state, false, fmt.Errorf("will not overwrite %w", err)
	}
	if !config.Training.Finished {
		if state, err = checkpoint.LoadOptimizerState(r.Dir); err != nil {
			return state, false, err
		}
	}
	if cmp.Or(config.Training.Run, run) != run || cmp.Or(state.Run, run) != run {
		return state, false, fmt.Errorf("%s holds a run with other data or settings: repeat those to resume it, or choose another folder", r.Dir)
	}
	state.Run = run
	return state, config.Training.Finished, nil
}

func (r Run) finish() error {
	best, err := checkpoint.Load(r.Dir)
	if err != nil {
		return err
	}
	best.Config.Training.Finished = true
	if err := best.Save(r.Dir); err != nil {
		return err
	}
	fmt.Fprintf(r.Log, "Saved the weights of update %d to %s\n", best.Config.Training.BestUpdate, r.Dir)
	return checkpoint.RemoveOptimizerState(r.Dir)
}
