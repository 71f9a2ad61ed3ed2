package synth

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// A procedure takes up the question's items in turn. Each step names one, and shows the state after it.
// Most small tasks are one, and so share their wordings and their kinds of mistake.
type procedure struct {
	question string
	items    []string
	start    []string
	// apply must take any state, since a mistake may have gone before. It may change the state in place.
	apply func(state []string, item int) []string
	// label is what the steps call the state.
	label string
	// keys makes the state a table, with a value for each.
	keys []string
	// strays are values that a solver might write by mistake.
	strays []string
	// slipWeights, if set, replaces the usual weights of the four kinds of mistake below.
	slipWeights []int
}

type procedureSolver struct {
	procedure
	intro, begin, step, recap, entry, gap string
	// asked is the key whose value is the answer.
	asked int
}

type procedureState struct {
	opened, read int
	recapped     bool
	values       []string
}

func (p procedure) pose(random *rand.Rand) Problem {
	s := procedureSolver{
		procedure: p,
		intro: pick(random, "", "", "Let's go through them one at a time.", "I will work from the start and keep the {label} up to date.",
			"To answer this, I need to follow each item in order. First I note where things stand, then I update it.", "We take things in the order given."),
		begin: pick(random, "", "{label}: {state}", "To begin with, {label}: {state}.", "Before anything happens we have {state}."),
		step: pick(random, "{item}: {state}.", "{item} -> {state}", "{item}. So the {label} is now: {state}.", "Next, {item}. {label}: {state}", "{item} | {label} = {state}",
			"After {item}, we get {state}.", "{item}, so {label}: {state}", `Take "{item}". That gives [{state}].`, "{item} => {label} {state}"),
		recap: pick(random, "", "", "That is all of them. The final {label} is {state}.", "Nothing is left to do, and we have {state}."),
		entry: pick(random, "{key}: {value}", "{key}: {value}", "{key} = {value}", "{key} is {value}", "{key} ({value})", "{key} {value}"),
		gap:   pick(random, ", ", ", ", " ", "; ", " - ", ", then "),
	}
	if p.slipWeights == nil {
		s.slipWeights = []int{3, 1, 1, 6}
	}
	if p.keys != nil {
		s.asked = random.IntN(len(p.keys))
		s.question = fill(s.question, "key", p.keys[s.asked])
		s.gap = pick(random, ", ", ", ", "; ", ". ")
	}
	return unfold(random, s.question, procedureState{values: p.start}, s.write)
}

const (
	takesWrongItem = iota
	appliesWrongItem
	changesNothing
	spoilsState
)

func (s procedureSolver) write(state procedureState, t turn) (string, procedureState) {
	say := func(template string, namesAndValues ...string) (string, procedureState) {
		return capital(fill(template, append(namesAndValues, "label", s.label, "state", s.show(state.values))...)), state
	}
	if opening := slices.DeleteFunc([]string{s.intro, s.begin}, func(t string) bool { return t == "" }); state.opened < len(opening) {
		state.opened++
		return say(opening[state.opened-1])
	}
	if left := len(s.items) - state.read; left > 1 || left == 1 && t.slipKind(5, 1) != 1 {
		named, applied := state.read, state.read
		kind := t.slipKind(s.slipWeights...)
		if kind == takesWrongItem || kind == appliesWrongItem {
			other := mostly(t.slip, 0.6, min(named+1, len(s.items)-1), t.slip.IntN(len(s.items)))
			if applied = other; kind == takesWrongItem {
				named = other
			}
		}
		if state.read++; kind != changesNothing {
			state.values = s.apply(slices.Clone(state.values), applied)
		}
		if kind == spoilsState {
			state.values = s.spoiled(t.slip, state.values)
		}
		return say(s.step, "item", s.items[named])
	}
	if state.read < len(s.items) { // Stops short.
		state.read = len(s.items)
	} else if t.slipKind(1, 1) == 0 {
		state.values = s.spoiled(t.slip, state.values)
	}
	switch {
	case s.recap != "" && !state.recapped:
		state.recapped = true
		return say(s.recap)
	case s.keys != nil:
		return "So for " + s.keys[s.asked] + " the answer is " + state.values[s.asked], state
	}
	return say("So the answer is {state}")
}

func (p procedure) spoiled(random *rand.Rand, values []string) []string {
	if len(values) == 0 {
		return []string{pick(random, p.strays...)}
	}
	values = slices.Clone(values)
	i, j := random.IntN(len(values)), random.IntN(len(values))
	switch {
	case len(values) == 1 || chance(random, 0.3):
		values[i] = pick(random, p.strays...)
	case p.keys == nil:
		return garbled(random, values)
	case chance(random, 0.5):
		values[i] = values[j]
	default:
		values[i], values[j] = values[j], values[i]
	}
	return values
}

func (s procedureSolver) show(values []string) string {
	if len(values) == 0 {
		return "nothing"
	}
	if s.keys != nil {
		values = each(values, func(i int, value string) string { return fill(s.entry, "key", s.keys[i], "value", value) })
	}
	return strings.Join(values, s.gap)
}
