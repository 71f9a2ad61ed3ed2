package train

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/data/synth"
	"github.com/misstep/misstep/internal/model/encode"
)

// Practice is generated problems to train on, beside a run's labelled traces or without any.
// Each is posed once, and each right step is learned beside a wrong one that could take its place.
type Practice struct {
	// Tasks each get their Share of the run's tokens, in proportion.
	Tasks []PracticeTask
	// LabelledShare is that of all the labelled traces together.
	LabelledShare float64
	// Avoid holds the questions that will be scored. None of them is posed.
	Avoid synth.Questions
}

// A PracticeTask is a generator and its share.
type PracticeTask struct {
	synth.Task
	Share float64
	// Rarity, if it is above 1, says that real traces of this kind go wrong so many times less
	// often than once a trace. Scores come out that much lower.
	Rarity float64
}

const (
	// validationTraces, a generated task, is enough to follow a run and to calibrate one that has no labelled traces.
	validationTraces    = 16
	validationWrongRate = 0.7
	// maxRefusals in a row mean that a generator has nothing to pose but scored questions.
	maxRefusals = 10_000
)

func (p *Practice) validate(recipe Recipe, holdOut string, labelled []data.Trace) error {
	if recipe.MaxUpdates == 0 {
		return errors.New("generated problems never run out, so the run needs a number of updates")
	}
	if len(labelled) > 0 && !(p.LabelledShare > 0) {
		return fmt.Errorf("the labelled traces' share is %v: want above 0", p.LabelledShare)
	}
	for _, task := range p.Tasks {
		switch {
		case !(task.Share > 0):
			return fmt.Errorf("the share of %s is %v: want above 0", task.Name, task.Share)
		case holdOut != "" && resembles(task.Task, holdOut):
			return fmt.Errorf("cannot hold out %s: the generator %s resembles it", holdOut, task.Name)
		}
	}
	return nil
}

func resembles(task synth.Task, name string) bool {
	return task.Name == name || anyResembled(task.Resembles, name)
}

// anyResembled reports whether the named task is among the real ones, or is a generator that resembles one of them.
func anyResembled(resembled []string, name string) bool {
	generator, _ := synth.Lookup(name) // A real task has none, and stands for itself.
	return slices.ContainsFunc(resembled, func(task string) bool { return task == name || slices.Contains(generator.Resembles, task) })
}

// resembled adds the real tasks that the generators resemble to those of a base.
func (p *Practice) resembled(earlier []string) []string {
	all := slices.Clone(earlier)
	for _, task := range p.Tasks {
		all = append(all, task.Resembles...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// generate poses each task's share of the tokens, and some traces to validate on. The run's digest
// seeds it, so that a later stage gets new problems and a resumed one the same.
func (p *Practice) generate(ctx context.Context, encoder *encode.Encoder, run string, tokens, labelledShare float64) (corpus, []data.Trace, error) {
	total := labelledShare
	for _, task := range p.Tasks {
		total += task.Share
	}
	generated, validation := make(corpus, len(p.Tasks)), make([][]data.Trace, len(p.Tasks))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, task := range p.Tasks {
		group.Go(func() (err error) {
			hash := fnv.New64a()
			fmt.Fprintln(hash, run, task.Name)
			random := rand.New(rand.NewPCG(hash.Sum64(), 0))
			for range validationTraces {
				problem, err := p.pose(task, random)
				if err != nil {
					return err
				}
				trace := problem.Solve(random.Float64() < validationWrongRate, random)
				trace.Task = task.Name
				validation[i] = append(validation[i], trace)
			}
			generated[i], err = p.lessons(ctx, encoder, task, random, tokens*task.Share/total)
			return err
		})
	}
	err := group.Wait()
	return generated, slices.Concat(validation...), err
}

func (p *Practice) pose(task PracticeTask, random *rand.Rand) (synth.Problem, error) {
	for range maxRefusals {
		if problem := task.Pose(random); !p.Avoid.Has(problem.Question) {
			return problem, nil
		}
	}
	return synth.Problem{}, fmt.Errorf("the generator %s poses only questions that are to be scored", task.Name)
}

func (p *Practice) lessons(ctx context.Context, encoder *encode.Encoder, task PracticeTask, random *rand.Rand, tokens float64) (source, error) {
	s := source{name: task.Name, share: task.Share}
	for tokens > 0 && ctx.Err() == nil {
		problem, err := p.pose(task, random)
		if err != nil {
			return s, err
		}
		trace, slips := data.Trace{Input: problem.Question, Mistake: data.NoMistake}, []string(nil)
		for right, wrong := range problem.Solution() {
			slip := ""
			if len(wrong) > 0 {
				slip = wrong[random.IntN(len(wrong))]
			}
			trace.Steps, slips = append(trace.Steps, right), append(slips, slip)
		}
		if err := trace.Validate(); err != nil {
			return s, fmt.Errorf("the generator %s: %w", task.Name, err)
		}
		windows, err := encoder.EncodeLabelled(trace, slips...)
		if err != nil {
			return s, err
		}
		for i := range windows {
			windows[i].Boost += float32(math.Log(max(1, task.Rarity)))
		}
		s.traces, tokens = append(s.traces, windows), tokens-size(windows)
	}
	return s, ctx.Err()
}
