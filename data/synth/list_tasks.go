package synth

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Procedures that build a list from the question's items.

// tokens returns items of one sort, with repeats, and the set that they come from.
func tokens(random *rand.Rand, fewest, most int) (items, set []string) {
	size := between(random, 3, 9)
	switch weighted(random, 4, 2, 2, 2) {
	case 0:
		set = someWords(random, size)
	case 1:
		set = sample(random, size, alphabet)
	case 2:
		set = numerals(random, size)
	default:
		set = sample(random, size, strings.Fields("# @ % & + ~ ^ ! ?"))
	}
	return draws(random, between(random, fewest, most), set), set
}

func draws(random *rand.Rand, count int, set []string) []string {
	return each(make([]int, count), func(int, int) string { return pick(random, set...) })
}

func numerals(random *rand.Rand, count int) []string {
	return each(random.Perm(90)[:count], func(_, n int) string { return strconv.Itoa(n + 10) })
}

func numberIn(text string) int {
	n, _ := strconv.Atoi(text) // The generators wrote it.
	return n
}

// ask words an instruction one of several ways, and puts the items last.
func ask(random *rand.Rand, items []string, instructions ...string) string {
	return pick(random, instructions...) + pick(random, ": ", ":\n") + strings.Join(items, pick(random, " ", ", "))
}

func poseCopying(random *rand.Rand) Problem {
	items, set := tokens(random, 4, 14)
	return procedure{
		question: ask(random, items, "Copy these exactly", "Write this out again, piece by piece"), items: items, label: "copy", strays: set,
		apply: func(copied []string, i int) []string { return append(copied, items[i]) },
	}.pose(random)
}

func poseReversing(random *rand.Rand) Problem {
	items, set := tokens(random, 4, 10)
	return procedure{
		question: ask(random, items, "Reverse this", "Put these back to front"), items: items, label: "reversal", strays: set,
		apply: func(reversed []string, i int) []string { return slices.Insert(reversed, 0, items[i]) },
	}.pose(random)
}

func poseFiltering(random *rand.Rand) Problem {
	items, set := tokens(random, 5, 16)
	unwanted := pick(random, set...)
	return procedure{
		question: ask(random, items, "Leave out every "+unwanted+" from these", "Keep all but "+unwanted+" from these"), items: items, label: "result", strays: set,
		apply: func(kept []string, i int) []string {
			if items[i] == unwanted {
				return kept
			}
			return append(kept, items[i])
		},
	}.pose(random)
}

func poseDistinct(random *rand.Rand) Problem {
	items, set := tokens(random, 6, 18)
	return procedure{
		question: ask(random, items, "Remove the repeats, keeping the order", "List each once, in order of appearance"), items: items, label: "list", strays: set,
		apply: func(seen []string, i int) []string {
			if slices.Contains(seen, items[i]) {
				return seen
			}
			return append(seen, items[i])
		},
	}.pose(random)
}

func poseLastFew(random *rand.Rand) Problem {
	items, set := tokens(random, 8, 24)
	size := between(random, 2, 5)
	return procedure{
		question: ask(random, items, "A screen shows the latest "+counts[size]+" of these", "Remember only the last "+counts[size]+" of these"), items: items, label: "view", strays: set,
		apply: func(view []string, i int) []string { return append(view, items[i])[max(0, len(view)+1-size):] },
	}.pose(random)
}

func poseLookups(random *rand.Rand) Problem {
	words := someWords(random, 2*between(random, 3, 5))
	keys, values := words[:len(words)/2], words[len(words)/2:]
	items, means := draws(random, between(random, 3, 7), keys), pick(random, " means ", " = ", " stands for ")
	table := strings.Join(each(keys, func(i int, key string) string { return key + means + values[i] }), ", ") + ". "
	return procedure{
		question: table + ask(random, items, "Translate", "Look up each word"), items: items, label: "translation", strays: values,
		apply: func(found []string, i int) []string { return append(found, values[slices.Index(keys, items[i])]) },
	}.pose(random)
}

func poseCipher(random *rand.Rand) Problem {
	items, shift := strings.Split(pick(random, moreThings...), ""), between(random, 1, 3)
	return procedure{
		question: ask(random, items, "Shift each letter forward by "+strconv.Itoa(shift), "Encode with a Caesar cipher of "+strconv.Itoa(shift)),
		items:    items, label: "code", strays: alphabet,
		apply: func(code []string, i int) []string {
			return append(code, alphabet[(slices.Index(alphabet, items[i])+shift)%26])
		},
	}.pose(random)
}

func poseAcronym(random *rand.Rand) Problem {
	items, place := someWords(random, between(random, 3, 8)), random.IntN(3)
	return procedure{
		question: ask(random, items, "Take the "+ordinals[place]+" letter of each word", "Join the "+ordinals[place]+" letters of these"), items: items, label: "acronym", strays: alphabet,
		apply: func(letters []string, i int) []string { return append(letters, items[i][place:place+1]) },
	}.pose(random)
}

func poseInsertionSort(random *rand.Rand) Problem {
	items := numerals(random, between(random, 4, 9))
	return procedure{
		question: ask(random, items, "Sort from low to high", "Put these in rising order"), items: items, label: "order", strays: items,
		apply: func(sorted []string, i int) []string {
			return slices.Insert(sorted, slices.IndexFunc(append(slices.Clone(sorted), "99999"), func(n string) bool { return n > items[i] }), items[i])
		},
	}.pose(random)
}

func poseCounting(random *rand.Rand) Problem {
	items, set := tokens(random, 5, 20)
	wanted := pick(random, items...)
	return procedure{
		question: ask(random, items, "Count every "+wanted+" in these", "Tell how often you see "+wanted+" in these"), items: items, start: []string{"0"}, label: "count",
		strays: strings.Fields("0 1 2 3 4 5")[:min(6, len(set))],
		apply: func(count []string, i int) []string {
			if items[i] == wanted {
				count[0] = strconv.Itoa(numberIn(count[0]) + 1)
			}
			return count
		},
	}.pose(random)
}

func poseLargest(random *rand.Rand) Problem {
	items := numerals(random, between(random, 5, 12))
	return procedure{
		question: ask(random, items, "Find the largest", "Pick out the maximum"), items: items, label: "best", strays: items,
		apply: func(best []string, i int) []string { return []string{slices.Max(append(best, items[i]))} },
	}.pose(random)
}
