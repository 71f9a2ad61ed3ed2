package synth

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A lineStyle is how a lineSolver words its steps.
type lineStyle struct {
	intro, lead, filled, blank, gap string
	// from is the end that lists start at.
	from int
	// groups writes neighbouring blanks as one, apart gives a clue and its list a step each, silent leaves
	// the list out where a clue settles nothing, and prose explains a place in a sentence.
	groups, apart, silent, prose bool
}

func (s *lineSolver) chooseStyle(random *rand.Rand) {
	s.intro = pick(random, "To answer, I need the positions of all {size} {kind}s. I should first use the statements about absolute positions.",
		"I need to identify the order of all {size} {kind}s, by elimination where there are gaps.", "Let's place the {size} {kind}s.")
	s.lead, s.filled, s.gap = "So from {direction}: ", "{nth} is {thing}", ", then "
	s.blank = mostly(random, 0.85, "{nth} can be any {kind}", "{nth} is an unknown {kind}", "{nth} is a {kind}")
	s.groups, s.apart, s.silent, s.prose = chance(random, 0.7), chance(random, 0.1), chance(random, 0.6), chance(random, 0.1)
	if s.scene.kind == "vehicle" || s.scene.kind == "fruit" {
		s.from = random.IntN(2)
	}
	if chance(random, 0.2) {
		s.intro = pick(random, s.intro, "")
		s.lead = pick(random, s.lead, "From {direction}, we have: ", "Order so far ({direction}): ")
		forms := pick(random, [2]string{"{number}: {thing}", "{number}: ?"}, [2]string{"{thing}", "_"}, [2]string{"{thing}", "?"}, [2]string{"position {number} is {thing}", "position {number} is unknown"})
		s.filled, s.blank, s.gap, s.groups = forms[0], forms[1], ", ", false
	}
}

func (s lineSolver) list(places []string, wording *rand.Rand) string {
	if places = slices.Clone(places); s.from == 1 {
		slices.Reverse(places)
	}
	groupsFrom := mostly(wording, 0.6, 0, slices.IndexFunc(places, func(thing string) bool { return thing != "" }))
	asRange := chance(wording, 0.12)
	var parts []string
	for i := 0; i < len(places); i++ {
		template, first := s.filled, i
		if places[i] == "" {
			for template = s.blank; s.groups && first >= groupsFrom && i+1 < len(places) && places[i+1] == ""; {
				template, i = "{nth} can be any {kind}", i+1
			}
		}
		nth := listed(ordinals[first : i+1])
		if asRange && i > first+1 {
			nth = ordinals[first] + " to " + ordinals[i]
		}
		parts = append(parts, fill(template, "nth", nth, "number", strconv.Itoa(i+1), "kind", s.scene.kind, "thing", fill(s.scene.entry, "thing", places[i])))
	}
	return fill(s.lead, "direction", s.scene.direction[s.from]) + strings.Join(parts, s.gap) + "."
}
