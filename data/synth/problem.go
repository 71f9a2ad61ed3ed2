package synth

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/misstep/misstep/data"
)

// A Problem is a question, with every step that a solver might write for it.
type Problem struct {
	Question string
	// Target is the right answer.
	Target string

	start position
	// slipSteps is how many leading steps can go wrong.
	slipSteps int
}

// A position lists the steps that may come next, the right one first. It is nil after the answer.
type position func() []move

type move struct {
	text string
	next position
}

// NextSteps returns the step that follows soundly from the given ones, and the
// wrong steps that a solver might write instead. After the answer, right is empty.
// The given steps must have come from NextSteps.
func (p Problem) NextSteps(steps []string) (right string, wrong []string, err error) {
	at := p.start
	for i, step := range steps {
		var moves []move
		if at != nil {
			moves = at()
		}
		taken := slices.IndexFunc(moves, func(m move) bool { return m.text == step })
		if taken < 0 {
			return "", nil, fmt.Errorf("%s is not one that this problem's solver writes", data.Index(i))
		}
		at = moves[taken].next
	}
	if at == nil {
		return "", nil, nil
	}
	moves := at()
	for _, slip := range moves[1:] {
		wrong = append(wrong, slip.text)
	}
	return moves[0].text, wrong, nil
}

func (p Problem) solve(withMistake bool, random *rand.Rand) data.Trace {
	trace := data.Trace{Input: p.Question, Target: p.Target, Mistake: data.NoMistake, Labelled: true}
	if withMistake {
		trace.Mistake = data.Index(random.IntN(p.slipSteps))
	}
	for at := p.start; at != nil; {
		moves := at()
		taken := moves[0]
		if data.Index(len(trace.Steps)) == trace.Mistake {
			taken = pick(random, moves[1:]...)
		}
		trace.Steps, at = append(trace.Steps, taken.text), taken.next
	}
	trace.Answer = data.FindAnswer(trace.Steps)
	return trace
}

// An operation takes a solver from one state to the next, in one step.
type operation[State any] struct {
	// outcomes lists the right result, and then wrong ones. At least one must differ from it.
	outcomes func(State) []State
	say      func(before, after State) string
}

// chain makes a problem that is solved by applying operations in turn, and reading off the answer.
func chain[State any](question string, start State, operations []operation[State], answer func(State) string) Problem {
	var from func(done int, state State) position
	from = func(done int, state State) position {
		return func() (moves []move) {
			if done == len(operations) {
				return []move{{text: "So the answer is " + answer(state)}}
			}
			for _, after := range operations[done].outcomes(state) {
				text := operations[done].say(state, after)
				// A slip can happen to give the right result, or another slip's.
				if !slices.ContainsFunc(moves, func(m move) bool { return m.text == text }) {
					moves = append(moves, move{text, from(done+1, after)})
				}
			}
			return moves
		}
	}
	end := start
	for _, operation := range operations {
		end = operation.outcomes(end)[0]
	}
	return Problem{Question: question, Target: answer(end), start: from(0, start), slipSteps: len(operations)}
}
