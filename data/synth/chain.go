package synth

import "slices"

// An operation takes a solver from one state to the next, in one step.
type operation[State any] struct {
	// outcomes lists the right result, and then wrong ones. At least one must differ from it.
	outcomes func(State) []State
	say      func(before, after State) string
}

// chain makes a problem that is solved by applying operations in turn, and reading off the answer.
func chain[State any](question string, start State, operations []operation[State], answer func(State) string) Problem {
	var from func(done int, state State) Position
	from = func(done int, state State) Position {
		return func() (moves []Move) {
			if done == len(operations) {
				return []Move{{Text: "So the answer is " + answer(state)}}
			}
			for _, after := range operations[done].outcomes(state) {
				text := operations[done].say(state, after)
				// A slip can happen to give the right result, or another slip's.
				if !slices.ContainsFunc(moves, func(m Move) bool { return m.Text == text }) {
					moves = append(moves, Move{text, from(done+1, after)})
				}
			}
			return moves
		}
	}
	return NewProblem(question, from(0, start))
}
