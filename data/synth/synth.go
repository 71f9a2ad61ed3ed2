// Package synth poses procedural problems, and solves them step by step with or
// without a mistake, so that the first mistake of each trace is known.
package synth

import (
	"fmt"
	"hash/fnv"
	"iter"
	"math/rand/v2"

	"github.com/misstep/misstep/data"
)

// Problems returns the first count of the task's problems, which the seed decides.
func Problems(task string, count int, seed uint64) (iter.Seq[Problem], error) {
	found, err := Lookup(task)
	if err != nil {
		return nil, err
	}
	return func(yield func(Problem) bool) {
		random := source(seed, "pose "+task)
		for range count {
			if !yield(found.Pose(random)) {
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
			trace := problem.Solve(random.Float64() < wrongRate, random)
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
