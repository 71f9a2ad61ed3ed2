package synth

import (
	"math/rand/v2"
	"slices"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// mostly takes the first choice the given share of the time, and else any other.
func mostly[T any](random *rand.Rand, share float64, usual T, others ...T) T {
	if chance(random, share) {
		return usual
	}
	return pick(random, others...)
}

// sample returns n different choices.
func sample[T any](random *rand.Rand, n int, choices []T) []T {
	chosen := make([]T, n)
	for i, index := range random.Perm(len(choices))[:n] {
		chosen[i] = choices[index]
	}
	return chosen
}

func shuffled[T any](random *rand.Rand, all []T) []T { return sample(random, len(all), all) }

// between includes both ends.
func between(random *rand.Rand, low, high int) int { return low + random.IntN(high-low+1) }

func chance(random *rand.Rand, probability float64) bool { return random.Float64() < probability }

// otherThan picks a choice that differs from the given one. There must be such a choice.
func otherThan[T comparable](random *rand.Rand, not T, choices []T) T {
	return pick(random, slices.DeleteFunc(slices.Clone(choices), func(choice T) bool { return choice == not })...)
}

// weighted returns an index, each as often as its weight says.
func weighted(random *rand.Rand, weights ...int) int {
	total := 0
	for _, weight := range weights {
		total += weight
	}
	i := 0
	for draw := random.IntN(total); draw >= weights[i]; i++ {
		draw -= weights[i]
	}
	return i
}

// garbled drops, repeats or moves one entry. It may return an equal list.
func garbled(random *rand.Rand, list []string) []string {
	if len(list) == 0 {
		return list
	}
	list = slices.Clone(list)
	i, j := random.IntN(len(list)), random.IntN(len(list))
	switch weighted(random, 3, 2, 2, 1) {
	case 0:
		return slices.Delete(list, i, i+1)
	case 1:
		return slices.Insert(list, j, list[i])
	case 2:
		j = max(0, i-1)
	}
	list[i], list[j] = list[j], list[i]
	return list
}
