package synth

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/misstep/misstep/data"
)

// A Problem is a question, with every step that a solver might write for it.
type Problem struct {
	Question string
	// Target is the right answer.
	Target string

	start Position
}

// A Position lists the steps that may come next: the right one, and then any wrong
// ones. It must list the same each time that it is called.
type Position func() []Move

// A Move is a step, and the position after it. That is nil after the last step.
type Move struct {
	Text string
	Next Position
}

// NewProblem takes the target from the right steps, the last of which should say "the answer is".
func NewProblem(question string, start Position) Problem {
	p := Problem{Question: question, start: start}
	var last string
	for right := range p.Solution() {
		last = right
	}
	p.Target = data.FindAnswer([]string{last})
	return p
}

// Solution yields each step of the right solution, with the wrong steps that could stand in its place.
func (p Problem) Solution() iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		for at, steps := p.start, 0; at != nil && steps < data.MaxSteps; steps++ {
			moves := at()
			if len(moves) == 0 || !yield(moves[0].Text, texts(moves[1:])) {
				return
			}
			at = moves[0].Next
		}
	}
}

func texts(moves []Move) (all []string) {
	for _, move := range moves {
		all = append(all, move.Text)
	}
	return all
}

// NextSteps returns the step that follows soundly from the given ones, and the
// wrong steps that a solver might write instead. After the answer, right is empty.
// The given steps must have come from NextSteps.
func (p Problem) NextSteps(steps []string) (right string, wrong []string, err error) {
	moves := p.start.moves()
	for i, step := range steps {
		taken := slices.Index(texts(moves), step)
		if taken < 0 {
			return "", nil, fmt.Errorf("%s is not one that this problem's solver writes", data.Index(i))
		}
		moves = moves[taken].Next.moves()
	}
	if len(moves) == 0 {
		return "", nil, nil
	}
	return moves[0].Text, texts(moves[1:]), nil
}

func (p Position) moves() []Move {
	if p == nil {
		return nil
	}
	return p()
}

// Solve writes a labelled trace. With a mistake, at a step drawn evenly from those that
// can go wrong, it carries on soundly from what it wrote.
func (p Problem) Solve(withMistake bool, random *rand.Rand) data.Trace {
	trace := data.Trace{Input: p.Question, Target: p.Target, Mistake: data.NoMistake, Labelled: true}
	if withMistake {
		var fallible []data.Index
		step := data.Index(0)
		for _, wrong := range p.Solution() {
			if len(wrong) > 0 {
				fallible = append(fallible, step)
			}
			step++
		}
		if len(fallible) > 0 {
			trace.Mistake = pick(random, fallible...)
		}
	}
	for moves := p.start.moves(); len(moves) > 0 && len(trace.Steps) < data.MaxSteps; {
		taken := moves[0]
		if data.Index(len(trace.Steps)) == trace.Mistake {
			taken = pick(random, moves[1:]...)
		}
		trace.Steps, moves = append(trace.Steps, taken.Text), taken.Next.moves()
	}
	trace.Answer = data.FindAnswer(trace.Steps)
	return trace
}
