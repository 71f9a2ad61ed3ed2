package synth

import (
	"math/rand/v2"
	"slices"
	"strings"
)

func poseTrades(random *rand.Rand) Problem {
	people := sample(random, between(random, 3, 5), names)
	start := sample(random, len(people), things)
	show := func(held []string) string {
		parts := make([]string, len(people))
		for i, person := range people {
			parts[i] = person + " has the " + held[i]
		}
		return strings.Join(parts, ", ")
	}
	swapped := func(held []string, a, b int) []string {
		held = slices.Clone(held)
		held[a], held[b] = held[b], held[a]
		return held
	}

	question := show(start) + "."
	var operations []operation[[]string]
	for range between(random, 3, 6) {
		order := random.Perm(len(people))
		a, b, bystander := order[0], order[1], order[2]
		trade := people[a] + " trades with " + people[b]
		question += " " + trade + "."
		operations = append(operations, operation[[]string]{
			outcomes: func(held []string) [][]string {
				right := swapped(held, a, b)
				return [][]string{right, swapped(held, a, bystander), swapped(held, b, bystander), swapped(right, a, bystander)}
			},
			say: func(_, after []string) string { return trade + ": " + show(after) + "." },
		})
	}
	asked := random.IntN(len(people))
	return chain(question+" What does "+people[asked]+" have now?", start, operations, func(held []string) string { return held[asked] })
}
