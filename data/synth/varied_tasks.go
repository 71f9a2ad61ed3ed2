package synth

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// In these procedures a right step can change the state in many ways. They teach
// a model that an edit which it has not seen before need not be a mistake.

// A split parts items in two kinds, and names them without spelling any item.
type split struct {
	names   [2]string
	members [2][]string
}

var splits = []split{
	{[2]string{"Vowels", "Consonants"}, [2][]string{{"a", "e", "o", "u"}, {"k", "m", "r", "t"}}},
	{[2]string{"Odd numbers", "Even numbers"}, [2][]string{{"11", "23", "35", "47"}, {"12", "24", "36", "48"}}},
	{[2]string{"Colours", "Tools"}, [2][]string{{"red", "blue", "green", "pink"}, {"saw", "drill", "file", "axe"}}},
	{[2]string{"Hash, at, percent and tilde", "Other signs"}, [2][]string{{"#", "@", "%", "~"}, {"&", "+", "^", "!"}}},
	{[2]string{"Hash, plus, caret and ampersand", "Other signs"}, [2][]string{{"#", "+", "^", "&"}, {"@", "%", "~", "!"}}},
}

func poseQueue(random *rand.Rand) Problem {
	kinds, joining, atFront := pick(random, splits...), random.IntN(2), chance(random, 0.5)
	// The newest entry is never the one to go, which would make a stack.
	removal := pick(random, "remove the oldest entry", "remove the oldest entry", "remove the oldest entry", "remove the middle entry")
	var items []string
	for waiting, length := 0, between(random, 6, 22); len(items) < length; {
		if waiting < 2 || chance(random, 0.55) {
			items, waiting = append(items, pick(random, kinds.members[joining]...)), waiting+1
		} else {
			items, waiting = append(items, pick(random, kinds.members[1-joining]...)), waiting-1
		}
	}
	side := "back"
	if atFront {
		side = "front"
	}
	return procedure{
		question: ask(random, items, kinds.names[joining]+" join the "+side+" of the line. "+kinds.names[1-joining]+" "+removal+". Go through these"),
		items:    items, label: "line", strays: kinds.members[joining], slipWeights: []int{8, 0, 1, 2},
		apply: func(line []string, i int) []string {
			joins, at := slices.Contains(kinds.members[joining], items[i]), 0
			switch {
			case joins && atFront:
				return slices.Insert(line, 0, items[i])
			case joins:
				return append(line, items[i])
			case len(line) == 0:
				return line
			case strings.Contains(removal, "middle"):
				if at = (len(line) - 1) / 2; atFront {
					at = len(line) / 2
				}
			case atFront:
				at = len(line) - 1
			}
			return slices.Delete(line, at, at+1)
		},
	}.pose(random)
}

func poseDials(random *rand.Rand) Problem {
	size := between(random, 3, 6)
	words := someWords(random, 2*size)
	keys, cycle := words[:size], mostly(random, 0.5, words[size:], sample(random, size, colours))
	start, form := shuffled(random, cycle), pick(random, "turn {dials}", "{dials} turn", "{dials} click on")
	var turned [][]string
	events := each(make([]int, between(random, 3, 5)), func(i, _ int) string {
		turned = append(turned, sample(random, mostly(random, 0.75, 2, 1, 3), keys))
		return fill(form, "dials", strings.Join(turned[i], " and "))
	})
	return procedure{
		question: story(random, "Each dial cycles through "+strings.Join(cycle, ", ")+". At first, "+table(keys, start, "is"), events, "What does {key} show?"),
		items:    events, start: start, label: "state", keys: keys, strays: cycle, slipWeights: []int{1, 3, 1, 8},
		apply: func(dials []string, i int) []string {
			for _, key := range turned[i] {
				at := slices.Index(keys, key)
				dials[at] = cycle[(slices.Index(cycle, dials[at])+1)%size]
			}
			return dials
		},
	}.pose(random)
}

var rearrangements = map[string]func([]string) []string{
	"write them out": func(words []string) []string { return words },
	"turn them round": func(words []string) []string {
		slices.Reverse(words)
		return words
	},
	"exchange the halves": func(words []string) []string { return slices.Concat(words[len(words)/2:], words[:len(words)/2]) },
	"put every other one ahead": func(words []string) []string {
		var parts [2][]string
		for i, word := range words {
			parts[i%2] = append(parts[i%2], word)
		}
		return slices.Concat(parts[1], parts[0])
	},
}

// poseRearranging writes the whole list in every step, and never twice in the same layout.
func poseRearranging(random *rand.Rand) Problem {
	words := someWords(random, between(random, 5, 16))
	orders := append([]string{"write them out"}, draws(random, between(random, 2, 4), []string{"write them out", "turn them round", "exchange the halves", "put every other one ahead"})...)
	type state struct {
		done  int
		words []string
	}
	question := ask(random, words, capital(strings.Join(orders, ", then ")))
	return unfold(random, question, state{0, words}, func(s state, t turn) (string, state) {
		now := slices.Clone(s.words)
		if s.done < len(orders) {
			now = rearrangements[orders[s.done]](now)
		}
		if kind := t.slipKind(1, 1); kind != noSlip {
			if i := t.slip.IntN(len(now)); kind == 0 && len(now) > 2 {
				now = slices.Delete(now, i, i+1)
			} else {
				now = slices.Insert(now, t.slip.IntN(len(now)), now[i])
			}
		}
		if s.done == len(orders) {
			return "So the answer is " + strings.Join(now, " "), s
		}
		entry := pick(t.wording, "{word}", "{word}", "{word} ({length})", "{place}) {word}", "{word}: {length}", "[{word}]", "{word} = {mark}", "({mark}) {word}", "{word} / {mark} / {length}")
		entries := each(now, func(i int, word string) string {
			return fill(entry, "word", word, "length", strconv.Itoa(len(word)), "place", strconv.Itoa(i+1), "mark", word[len(word)-1:])
		})
		lead := pick(t.wording, "I {order}: ", "Now we have to {order}. That gives: ", "To go on, let's {order}, keeping all of the words. We get ")
		return fill(lead, "order", orders[s.done]) + strings.Join(entries, pick(t.wording, ", ", ". ", " > ", "; ", " | ")) + ".", state{s.done + 1, now}
	})
}
