package synth

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// slipsPerStep is how many wrong steps are drawn for each right one.
const slipsPerStep = 2

// A turn is one attempt at the next step.
type turn struct {
	// wording draws the same for the right step and each wrong one, so that style says nothing of the label.
	wording *rand.Rand
	// slip is nil where the step must be right.
	slip *rand.Rand
}

// noSlip is the kind of a right step.
const noSlip = -1

// slipKind draws a kind of mistake by the weights, or returns noSlip.
func (t turn) slipKind(weights ...int) int {
	if t.slip == nil {
		return noSlip
	}
	return weighted(t.slip, weights...)
}

// unfold makes a problem of a solver that goes from state to state until it gives the answer or writes nothing.
// On a turn that may slip, write returns a wrong step, or else the right one or none. It must not change its state in place.
func unfold[State any](random *rand.Rand, question string, start State, write func(State, turn) (string, State)) Problem {
	seed := random.Uint64()
	var from func(state State, depth uint64) Position
	from = func(state State, depth uint64) Position {
		return func() (moves []Move) {
			dice := func(use uint64) *rand.Rand { return rand.New(rand.NewPCG(seed+depth, seed^use)) }
			for attempt := range uint64(1 + slipsPerStep) {
				t := turn{wording: dice(0)}
				if attempt > 0 {
					t.slip = dice(attempt)
				}
				text, after := write(state, t)
				if text == "" || slices.Contains(texts(moves), text) {
					continue
				}
				move := Move{Text: text}
				if !strings.Contains(text, "he answer is") {
					move.Next = from(after, depth+1)
				}
				moves = append(moves, move)
			}
			return moves
		}
	}
	return NewProblem(question, from(start, 0))
}
