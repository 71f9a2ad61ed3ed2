// Package synth poses procedural problems, and solves them step by step with or
// without a mistake, so that the first mistake of each trace is known.
package synth

import (
	"fmt"
	"hash/fnv"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/misstep/misstep/data"
)

var tasks = map[string]func(*rand.Rand) Problem{
	"grid_walk":     poseGridWalk,
	"list_edits":    poseListEdits,
	"running_total": poseRunningTotal,
	"trades":        poseTrades,
}

// Tasks lists the procedural tasks by name.
func Tasks() []string { return slices.Sorted(maps.Keys(tasks)) }

// Problems returns the first count of the task's problems, which the seed decides.
func Problems(task string, count int, seed uint64) (iter.Seq[Problem], error) {
	pose, ok := tasks[task]
	if !ok {
		return nil, fmt.Errorf("unknown task %q: the generated tasks are %s", task, strings.Join(Tasks(), ", "))
	}
	return func(yield func(Problem) bool) {
		random := source(seed, "pose "+task)
		for range count {
			if !yield(pose(random)) {
				return
			}
		}
	}, nil
}

// Traces returns a labelled trace of each of those problems. With
// probability wrongRate a trace has one mistake, and then carries on soundly from it.
func Traces(task string, count int, wrongRate float64, seed uint64) (iter.Seq[data.Trace], error) {
	if !(wrongRate >= 0 && wrongRate <= 1) {
		return nil, fmt.Errorf("the share of wrong traces is %v: want 0 to 1", wrongRate)
	}
	problems, err := Problems(task, count, seed)
	if err != nil {
		return nil, err
	}
	return func(yield func(data.Trace) bool) {
		random, row := source(seed, "solve "+task), 0
		for problem := range problems {
			trace := problem.solve(random.Float64() < wrongRate, random)
			trace.ID, trace.Task, trace.Row = fmt.Sprintf("%s/%d", task, row), task, row
			if row++; !yield(trace) {
				return
			}
		}
	}, nil
}

func source(seed uint64, purpose string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(purpose))
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// sample returns n different choices.
func sample[T any](random *rand.Rand, n int, choices []T) []T {
	chosen := make([]T, n)
	for i, index := range random.Perm(len(choices))[:n] {
		chosen[i] = choices[index]
	}
	return chosen
}

// between includes both ends.
func between(random *rand.Rand, low, high int) int { return low + random.IntN(high-low+1) }
