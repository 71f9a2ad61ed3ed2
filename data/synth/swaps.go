package synth

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// A swapScene is people who each hold one thing, and trade in pairs.
type swapScene struct {
	setting, holds, noun, trade string
	things                      []string
}

var swapScenes = []swapScene{
	{"are playing a game. Each starts with a ball", "has the", " ball", "swap balls", colours},
	{"are at a gift exchange. Each brought a present", "has the", " present", "swap", colours},
	{"are dancers. At the start of a song each has a partner", "is dancing with", "", "switch partners", moreNames[14:]},
	{"are on one team. Each starts in a position", "is playing", "", "trade positions",
		strings.Split("goalkeeper,striker,fullback,left winger,right winger,center midfielder,left midfielder,benchwarmer,cheerleader,sweeper", ",")},
	{"are keen readers. Each buys a book", "has", "", "swap books",
		strings.Split("Moby Dick,Ulysses,Frankenstein,The Odyssey,Catch-22,Lolita,Emma,The Pearl,Dracula,Jane Eyre,Middlemarch,War and Peace", ",")},
	{"meet at a market. Each comes with one thing", "holds the", "", "trade", things},
}

type swapSolver struct {
	scene  swapScene
	people []string // as the steps write them
	start  []string
	swaps  [][2]int
	asked  int

	begin, step, entry, gap, answer string
	// onlyPair shows just the two who swap.
	onlyPair bool
}

type swapState struct {
	done int // -1 before the step that restates the start
	held []string
}

func poseSwaps(random *rand.Rand) Problem {
	size := mostly(random, 0.5, 3, 5, 5, 5, 4, 7)
	people := mostly(random, 0.4, moreNames[:size], somePeople(random, size))
	s := swapSolver{
		scene: pick(random, swapScenes...), people: people, asked: random.IntN(size),
		begin: "At the start: {state}.", step: "{a} and {b} {trade}: {state}.", entry: "{who}: {what}", gap: ", ",
		answer: "At the end, {who} {holds} {what}. So the answer is {option}",
	}
	for s.start == nil || slices.ContainsFunc(s.start, func(thing string) bool { return slices.Contains(people, thing) }) {
		s.start = mostly(random, 0.8, sample(random, size, s.scene.things), someWords(random, size))
	}
	var trades []string
	for i := range mostly(random, 0.8, size, between(random, 2, 6)) {
		pair := [2]int(random.Perm(size))
		for i > 0 && pair[0]+pair[1] == s.swaps[i-1][0]+s.swaps[i-1][1] && slices.Contains(s.swaps[i-1][:], pair[0]) {
			pair = [2]int(random.Perm(size))
		}
		s.swaps = append(s.swaps, pair)
		trades = append(trades, []string{"First", "Then"}[min(i, 1)]+", "+people[pair[0]]+" and "+people[pair[1]]+" "+s.scene.trade+".")
	}
	trades[len(trades)-1] = strings.Replace(trades[len(trades)-1], "Then", "Finally", 1)
	question := listed(people) + " " + s.scene.setting + ": " +
		listed(each(people, func(i int, who string) string { return who + " " + s.scene.holds + " " + s.start[i] + s.scene.noun })) +
		".\n" + pick(random, "As time goes on, pairs of them trade. ", "") + strings.Join(trades, " ") + " At the end, " + people[s.asked] + " " + s.scene.holds +
		options(each(s.start, func(_ int, thing string) string { return thing + s.scene.noun }))
	if chance(random, 0.5) {
		s.restyle(random)
	}
	state := swapState{held: s.start}
	if s.begin != "" {
		state.done = -1
	}
	return unfold(random, question, state, s.write)
}

func (s *swapSolver) restyle(random *rand.Rand) {
	s.begin = pick(random, s.begin, "{state}", "Initially, {state}.", "Start: {state}", "")
	s.step = pick(random, s.step, "{a} and {b} swap: {state}", "{a} and {b} swap: {state}", "{state}", "After {a} and {b} {trade}, {state}.",
		"{a} {b}: {state}", "Swap {a} <-> {b}. Now {state}.", "{a} trades with {b}, so {state}.")
	s.entry = pick(random, s.entry, s.entry, s.entry, "{who} has {what}", "{who} "+s.scene.holds+" {what}", "{who}={what}", "{who} - {what}", "{who} ({what})")
	s.gap = mostly(random, 0.75, ", ", "; ", " | ")
	s.answer = pick(random, s.answer, "{who} ends up with {what}, so the answer is {option}", "So the answer is {option}")
	s.onlyPair = strings.Contains(s.step, "{a}") && chance(random, 0.15)
	if chance(random, 0.3) {
		s.people = each(s.people, func(_ int, name string) string { return name[:1] })
	}
}

const (
	rotatesThree = iota
	swapsOthers
	duplicates
	swapsNothing
	mergesTwo
	namesOthers
)

func (s swapSolver) write(state swapState, t turn) (string, swapState) {
	held := slices.Clone(state.held)
	swap := func(a, b int) { held[a], held[b] = held[b], held[a] }
	if state.done == len(s.swaps) {
		what := held[s.asked]
		if t.slipKind(1, 3) == 0 {
			what = pick(t.slip, s.start...)
		}
		return fill(s.answer, "who", s.people[s.asked], "holds", s.scene.holds, "what", what+s.scene.noun, "option", optionLabel(slices.Index(s.start, what))), state
	}
	if state.done < 0 {
		if t.slipKind(1, 12) == 0 {
			swap(0, 1+t.slip.IntN(len(held)-1))
		}
		return fill(s.begin, "state", s.show(held, nil)), swapState{0, held}
	}
	pair := shuffled(t.wording, s.swaps[state.done][:])
	a, b, named := pair[0], pair[1], mostly(t.wording, 0.9, s.swaps[state.done], [2]int(pair))
	kind, bystander := t.slipKind(14, 6, 7, 3, 1, 1), a
	for kind != noSlip && (bystander == a || bystander == b) {
		bystander = t.slip.IntN(len(held))
	}
	switch swap(a, b); kind {
	case rotatesThree:
		swap(a, bystander)
	case swapsOthers, namesOthers:
		swap(a, b)
		if swap(a, bystander); kind == namesOthers {
			named = [2]int{a, bystander}
		}
	case duplicates:
		held[a] = held[pick(t.slip, b, bystander, bystander)]
	case swapsNothing:
		swap(a, b)
	case mergesTwo:
		if next := state.done + 1; next < len(s.swaps) && !s.onlyPair {
			swap(s.swaps[next][0], s.swaps[next][1])
		}
	}
	var only []int
	if s.onlyPair {
		only = named[:]
		for i := range held { // What a step does not show, it does not change.
			if !slices.Contains(only, i) {
				held[i] = state.held[i]
			}
		}
	}
	return fill(s.step, "a", s.people[named[0]], "b", s.people[named[1]], "trade", s.scene.trade, "state", s.show(held, only)), swapState{state.done + 1, held}
}

func (s swapSolver) show(held []string, only []int) string {
	var entries []string
	for i, what := range held {
		if only == nil || slices.Contains(only, i) {
			entries = append(entries, fill(s.entry, "who", s.people[i], "what", what))
		}
	}
	return strings.Join(entries, s.gap)
}
