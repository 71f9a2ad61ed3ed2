package train

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/model/checkpoint"
)

// A Run trains one checkpoint.
type Run struct {
	Recipe Recipe
	// HoldOut names a task to keep out of training and validation, if it is not empty.
	HoldOut string
	// Dir receives the checkpoint, and holds the optimizer's state until the run ends.
	Dir string
	// Log receives progress, if it is not nil.
	Log io.Writer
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
	training, validation, err := splitValidation(traces, r.Recipe.Seed)
	if err != nil {
		return err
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
	loop, err := newLoop(r, start, training, validation, state)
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
	return traces, err
}

// startingPoint loads the base, and records this run in its config.
func (r Run) startingPoint(ctx context.Context, traces []data.Trace) (*checkpoint.Checkpoint, error) {
	start, err := checkpoint.LoadBase(ctx, r.Recipe.Base, r.Recipe.Seed, r.Log)
	if err != nil {
		return nil, err
	}
	config := &start.Config
	if r.HoldOut != "" && config.Training.Tasks[r.HoldOut] > 0 {
		return nil, fmt.Errorf("cannot hold out %s: the base %s was trained on it", r.HoldOut, r.Recipe.Base)
	}
	config.Window = cmp.Or(r.Recipe.Window, config.Window)
	if err := config.Validate(); err != nil {
		return nil, err
	}

	tasks := map[string]int{}
	maps.Copy(tasks, config.Training.Tasks)
	for _, trace := range traces {
		tasks[trace.Task]++
		start.TrainedOn[trace.Fingerprint()] = true
	}
	config.Training = checkpoint.Training{
		Run: r.digest(*config, traces), Tasks: tasks, HeldOut: r.HoldOut,
		Seed: r.Recipe.Seed, LearningRate: r.Recipe.LearningRate, BatchRows: r.Recipe.BatchRows,
	}
	return start, nil
}

// digest is stored in run folders: a setting added later may enter it only where
// it differs from its default, or earlier runs would no longer resume.
func (r Run) digest(base checkpoint.Config, traces []data.Trace) string {
	hash := sha256.New()
	recipe := r.Recipe
	fmt.Fprintln(hash, base.Base.Revision, base.WeightsSHA256(), base.Window, r.HoldOut,
		recipe.Seed, recipe.Epochs, recipe.MaxUpdates, recipe.LearningRate, recipe.BatchRows, recipe.Validations, recipe.Patience)
	byTask := data.ByTask(traces)
	for _, task := range data.Tasks(traces) {
		for _, trace := range byTask[task] {
			fmt.Fprintln(hash, task, trace.Fingerprint(), int(trace.Mistake))
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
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
