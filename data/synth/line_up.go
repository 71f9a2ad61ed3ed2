package synth

import (
	"math/rand/v2"
	"slices"
)

// A lineSolver takes the clues in turn, and after each says which places are certain.
type lineSolver struct {
	lineStyle
	scene          lineScene
	order, choices []string
	clues          []clue
	asked          int
	askedAs        string
	lettered       bool
}

type lineState struct {
	begun, cited, combined bool
	used                   int // clues
	places                 []string
}

func (s lineSolver) write(state lineState, t turn) (string, lineState) {
	switch {
	case !state.begun && s.intro != "":
		state.begun = true
		return fill(s.intro, "size", counts[len(s.order)], "kind", s.scene.kind), state
	case state.used < len(s.clues):
		return s.useClue(state, t)
	case !state.combined && slices.Contains(state.places, ""):
		state.combined, state.places = true, s.completed(state.places)
		if t.slipKind(1, 2) == 0 {
			state.places = s.misplace(t.slip, clue{}, state.places)
		}
		return "Together, the statements leave one way to fill the gaps. " + s.list(state.places, t.wording), state
	}
	thing := s.completed(state.places)[s.asked]
	if thing == "" || t.slipKind(1, 4) == 0 {
		thing = pick(t.wording, s.order...)
	}
	answer := thing
	if s.lettered {
		answer = optionLabel(slices.Index(s.choices, thing))
	}
	return "According to this order, " + s.scene.name(thing) + " " + s.scene.verb + " " + s.askedAs + ". So the answer is " + answer, state
}

func (s lineSolver) useClue(state lineState, t turn) (string, lineState) {
	c, before := s.clues[state.used], state.places
	if s.apart && !state.cited {
		state.cited = true
		return c.text, state
	}
	text := c.text + " "
	if s.apart {
		text = ""
	}
	state.places = placed(state.places, c)
	if state.used, state.cited = state.used+1, false; !s.apart && state.used < len(s.clues) && s.clues[state.used].other == "" && chance(t.wording, 0.12) {
		c = s.clues[state.used] // Two places at once.
		text, state.places, state.used = text+c.text+" ", placed(state.places, c), state.used+1
	}
	// One link between the last two things settles both. A longer chain settles nothing until all its links are put together.
	if state.used == len(s.clues) && c.other != "" && s.clues[state.used-2].other == "" {
		state.places = s.completed(state.places)
	}
	switch {
	case s.prose && c.other == "" && text == c.text+" ":
		return s.explain(c, state, t)
	case t.slip != nil:
		wrong := s.misplace(t.slip, c, state.places)
		// Once every clue is cited, a true place is no guess.
		if state.used == len(s.clues) && s.agrees(wrong) {
			return "", state
		}
		state.places = wrong
	case slices.Equal(before, state.places) && s.silent && !s.apart:
		return text + pick(t.wording, "That settles no position yet.", "I will come back to this.", "So one of them comes before the other."), state
	}
	return text + s.list(state.places, t.wording), state
}

func (s lineSolver) agrees(places []string) bool {
	return slices.EqualFunc(places, s.order, func(written, truth string) bool { return written == "" || written == truth })
}

// explain puts a clue's place in other words, without a list.
func (s lineSolver) explain(c clue, state lineState, t turn) (string, lineState) {
	last, place := len(s.order)-1, c.place
	if t.slip != nil {
		place = (place + pick(t.slip, 1, last)) % len(s.order)
		state.places[c.place], state.places[place] = "", c.thing
	}
	return c.text[:len(c.text)-1] + fill(pick(t.wording,
		", so there are {before} {kind}s {nearer} it and {after} {kind}s {further} it.",
		", so it is {from start} and {from end}.",
		". There are {size} {kind}s in total, so from {direction} {thing} is {nth}."),
		"before", counts[place], "after", counts[last-place], "nearer", s.scene.nearer[0], "further", s.scene.nearer[1],
		"from start", s.scene.place(place, 0), "from end", s.scene.place(last-place, 1), "size", counts[last+1],
		"direction", s.scene.direction[0], "thing", s.scene.name(c.thing), "nth", ordinals[place], "kind", s.scene.kind), state
}

func placed(places []string, c clue) []string {
	if places = slices.Clone(places); c.other == "" {
		if old := slices.Index(places, c.thing); old >= 0 {
			places[old] = ""
		}
		places[c.place] = c.thing
	}
	return places
}

// completed fills the free places with the things that have none, in their true order.
func (s lineSolver) completed(places []string) []string {
	places = slices.Clone(places)
	for _, thing := range s.order {
		if free := slices.Index(places, ""); free >= 0 && !slices.Contains(places, thing) {
			places[free] = thing
		}
	}
	return places
}

const (
	miscounts = iota
	guesses
	forgets
)

// misplace states a place that the clues so far contradict or leave open, or drops one that they fix.
func (s lineSolver) misplace(random *rand.Rand, c clue, right []string) []string {
	places := slices.Clone(right)
	var free, taken []int
	for _, place := range random.Perm(len(places)) {
		if places[place] == "" {
			free = append(free, place)
		} else {
			taken = append(taken, place)
		}
	}
	unplaced := slices.DeleteFunc(shuffled(random, s.order), func(thing string) bool { return slices.Contains(places, thing) })
	switch kind := weighted(random, 12, 6, 2); {
	case len(free) < 2 || len(taken) == 0:
		i := random.IntN(len(places) - 1)
		places[i], places[i+1] = places[i+1], places[i]
	case c.other != "":
		slices.Sort(free[:2])
		pair := mostly(random, 0.8, []string{c.thing, c.other}, []string{c.other, c.thing})
		if places[free[0]], places[free[1]] = pair[0], pair[1]; chance(random, 0.3) {
			places[free[random.IntN(2)]] = ""
		} else if chance(random, 0.15) {
			places = s.completed(places)
		}
	case kind == miscounts:
		to := mostly(random, 0.65, c.place+pick(random, -1, 1), len(places)-1-c.place, len(places)-1-c.place, free[0])
		if to < 0 || to >= len(places) || to == c.place {
			to = free[0]
		}
		places[c.place], places[to] = "", c.thing
	case kind == guesses:
		places[free[0]] = unplaced[0]
	default:
		places[taken[0]] = ""
	}
	return places
}
