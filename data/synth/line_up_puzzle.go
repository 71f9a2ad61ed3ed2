package synth

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// A lineScene is things in an order that can be counted from either end.
type lineScene struct {
	setting, kind string
	things        []string
	// mention is how a statement names a thing, and entry how a list of places does.
	mention, entry, verb string
	// For each end: being at it, being nth from it, being nearer to it than another, and a list that starts from it.
	extreme, nth, nearer, direction [2]string
}

var (
	leftToRight = lineScene{
		mention: "the {thing}", entry: "the {thing}", verb: "is",
		extreme: [2]string{"the leftmost", "the rightmost"}, nth: [2]string{"the {nth} from the left", "the {nth} from the right"},
		nearer: [2]string{"to the left of", "to the right of"}, direction: [2]string{"left to right", "right to left"},
	}
	lineScenes = []lineScene{
		leftToRight.of("A shelf holds", "book", "the {thing} book", colours),
		leftToRight.of("A branch holds", "bird", "the {thing}", strings.Split("owl,hawk,crow,raven,robin,quail,falcon,cardinal,blue jay,hummingbird,finch,sparrow", ",")),
		{
			"A car show has", "vehicle", strings.Split("bus,truck,sedan,tractor,minivan,limousine,hatchback,convertible,station wagon,motorcycle,jeep", ","),
			"the {thing}", "the {thing}", "is", [2]string{"the oldest", "the newest"}, [2]string{"the {nth}-oldest", "the {nth}-newest"},
			[2]string{"older than", "newer than"}, [2]string{"oldest to newest", "newest to oldest"},
		},
		{
			"A stand sells", "fruit", strings.Fields("apples pears plums kiwis mangoes oranges peaches loquats cantaloupes watermelons cherries"),
			"the {thing}", "{thing}", "are", [2]string{"the cheapest", "the most expensive"}, [2]string{"the {nth}-cheapest", "the {nth}-most expensive"},
			[2]string{"less expensive than", "more expensive than"}, [2]string{"cheapest to most expensive", "most to least expensive"},
		},
		{
			"A tournament had", "golfer", slices.Concat(names, moreNames),
			"{thing}", "{thing}", "finished", [2]string{"first", "last"}, [2]string{"{nth}", "{nth}-to-last"},
			[2]string{"above", "below"}, [2]string{"first to last", "last to first"},
		},
	}
)

func (s lineScene) of(setting, kind, mention string, things []string) lineScene {
	s.setting, s.kind, s.mention, s.entry, s.things = setting, kind, mention, mention, things
	return s
}

// place words a place, counted from the given end.
func (s lineScene) place(steps, end int) string {
	if steps == 0 {
		return s.extreme[end]
	}
	return fill(s.nth[end], "nth", ordinals[steps])
}

func (s lineScene) name(thing string) string { return fill(s.mention, "thing", thing) }

// A clue puts thing at a place or, if it has an other, somewhere before that.
type clue struct {
	text, thing, other string
	place              int
}

// lineClues fix the order: some things get a place, and the rest are chained. Those with a place come first.
func lineClues(random *rand.Rand, scene lineScene, order []string) (clues []clue) {
	size := len(order)
	fixed := random.Perm(size)[:between(random, 1+size/5, max(1+size/5, size-2))]
	for _, place := range fixed {
		end := 2 * place / size
		if 2*place == size-1 || place > 0 && place < size-1 && chance(random, 0.1) {
			end = random.IntN(2)
		}
		text := scene.name(order[place]) + " " + scene.verb + " " + scene.place([]int{place, size - 1 - place}[end], end)
		clues = append(clues, clue{text: capital(text) + ".", thing: order[place], place: place})
	}
	var chain []clue
	last := ""
	for place, thing := range order {
		if slices.Contains(fixed, place) {
			continue
		}
		if end, pair := random.IntN(2), []string{last, thing}; last != "" {
			text := scene.name(pair[end]) + " " + scene.verb + " " + scene.nearer[end] + " " + scene.name(pair[1-end])
			chain = append(chain, clue{text: capital(text) + ".", thing: last, other: thing})
		}
		last = thing
	}
	return append(clues, shuffled(random, chain)...)
}

func poseLineUp(random *rand.Rand) Problem {
	scene, size := pick(random, lineScenes...), mostly(random, 0.45, 5, 7, 7, 7, 7, 7, 7, 3, 4, 6)
	s := lineSolver{scene: scene, order: mostly(random, 0.85, sample(random, size, scene.things), someWords(random, size)), asked: random.IntN(size)}
	if scene.kind == "fruit" {
		s.scene.entry = pick(random, scene.entry, scene.mention)
		s.scene.direction[1] = pick(random, scene.direction[1], "most expensive to least expensive", "most expensive to cheapest")
	}
	s.clues, s.choices = lineClues(random, scene, s.order), shuffled(random, s.order)
	end := 2 * s.asked / size
	s.askedAs = scene.place([]int{s.asked, size - 1 - s.asked}[end], end)

	bullet := mostly(random, 0.8, "\n- ", " ")
	question := pick(random, "The statements below describe a set of {size} objects in a fixed order.", "There are {size} objects in a fixed order.") +
		bullet + scene.setting + " {size} " + scene.kind + "s: " + listed(each(s.choices, func(_ int, thing string) string {
		return strings.Replace(fill(scene.entry, "thing", thing), "the ", "a ", 1)
	})) + "." +
		bullet + strings.Join(each(shuffled(random, s.clues), func(_ int, c clue) string { return c.text }), bullet)
	if s.lettered = chance(random, 0.3); s.lettered {
		claim := func(_ int, thing string) string {
			return capital(scene.name(thing)) + " " + scene.verb + " " + s.askedAs
		}
		question += "\nQ: Which of the following is correct?" + options(each(s.choices, claim))
	} else {
		question += "\nWhich " + scene.verb + " " + s.askedAs + "?"
	}
	s.chooseStyle(random)
	return unfold(random, fill(question, "size", counts[size]), lineState{places: make([]string, size)}, s.write)
}
