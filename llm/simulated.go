package llm

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"

	"github.com/misstep/misstep/data/synth"
)

// Simulated returns a generator that solves the given problems, one step a line.
//
// At each step that can go wrong it slips with probability errorRate,
// independently, and carries on soundly from what it wrote. At temperature 0 it
// repeats itself, mistakes included; above 0 each seed draws afresh, at the same
// rate. It gives no log-probabilities, which would give away the right step.
func Simulated(problems []synth.Problem, errorRate float64, seed uint64) (Generator, error) {
	if !(errorRate >= 0 && errorRate <= 1) {
		return nil, fmt.Errorf("the error rate is %v: want 0 to 1", errorRate)
	}
	generator := simulated{problems: map[string]synth.Problem{}, errorRate: errorRate, seed: seed}
	for _, problem := range problems {
		generator.problems[problem.Question] = problem
	}
	return generator, nil
}

type simulated struct {
	problems  map[string]synth.Problem
	errorRate float64
	seed      uint64
}

func (s simulated) Generate(ctx context.Context, request Request) (Reply, error) {
	problem, ok := s.problems[request.Prompt]
	if !ok {
		return Reply{}, errors.New("the simulated generator solves only the generated problems that it was given")
	}
	steps := strings.FieldsFunc(request.Prefill, func(r rune) bool { return r == '\n' })
	written := len(steps)
	text := ""
	for cutAt(text, request.Stop) == text {
		step, wrong, err := problem.NextSteps(steps)
		if err != nil {
			return Reply{}, err
		}
		if step == "" {
			break
		}
		if random := s.source(request, steps); len(wrong) > 0 && random.Float64() < s.errorRate {
			step = wrong[random.IntN(len(wrong))]
		}
		steps = append(steps, step)
		text = strings.Join(steps[written:], "\n")
	}
	return Reply{Text: cutAt(text, request.Stop)}, ctx.Err()
}

func (s simulated) source(request Request, steps []string) *rand.Rand {
	hash := fnv.New64a()
	fmt.Fprintln(hash, request.Prompt, steps)
	if request.Temperature > 0 {
		fmt.Fprintln(hash, request.Seed)
	}
	return rand.New(rand.NewPCG(s.seed, hash.Sum64()))
}

func cutAt(text, stop string) string {
	if stop != "" {
		text, _, _ = strings.Cut(text, stop)
	}
	return text
}
