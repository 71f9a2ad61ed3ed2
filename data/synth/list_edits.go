package synth

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

func poseListEdits(random *rand.Rand) Problem {
	length, edits := between(random, 4, 6), between(random, 3, 6)
	words := sample(random, length+edits, things)
	start, unused := words[:length], words[length:]
	show := func(list []string) string { return strings.Join(list, ", ") }

	question := fmt.Sprintf("A list holds: %s.", show(start))
	var operations []operation[[]string]
	for _, word := range unused {
		// Edits name places, not words, so that they still apply after a mistake.
		// A slip takes the wrong place, which keeps the step as long as a right one.
		verb, places, edit := "Replace item %d with "+word, length, func(list []string, i int) []string { return slices.Replace(list, i, i+1, word) }
		switch kind := random.IntN(3); {
		case kind == 0 && length > 3:
			verb, edit = "Remove item %d", func(list []string, i int) []string { return slices.Delete(list, i, i+1) }
			length--
		case kind == 1:
			verb, edit = "Insert "+word+" before item %d", func(list []string, i int) []string { return slices.Insert(list, i, word) }
			length++
		}
		place := random.IntN(places)
		instruction := fmt.Sprintf(verb, place+1)
		question += " " + instruction + "."
		operations = append(operations, operation[[]string]{
			outcomes: func(list []string) (lists [][]string) {
				for _, i := range []int{place, place - 1, place + 1} {
					if i >= 0 && i < len(list) {
						lists = append(lists, edit(slices.Clone(list), i))
					}
				}
				return lists
			},
			say: func(_, after []string) string { return instruction + ": " + show(after) + "." },
		})
	}
	return chain(question+" What does it hold now?", start, operations, show)
}
