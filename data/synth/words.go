package synth

import (
	"math/rand/v2"
	"slices"
	"strings"
)

var (
	things = strings.Fields(`anchor apple badge basket bell blanket bottle button candle carrot clock coin comb drum
		feather flute fork glove hammer kettle key kite ladder lamp lemon map mirror needle onion pencil
		pillow plate ribbon ring rope scarf shell spoon ticket whistle`)
	names = strings.Fields(`Ada Ben Carla Dev Elena Farid Grace Hugo Iris Jonas Kim Leo Maya Nina Omar Priya Rosa Sam Tara Yusuf`)

	moreNames = strings.Fields(`Alice Bob Claire Dave Eve Fred Gertrude Amy Ana Dan Eli Joe Mel Rob Helga Karl Lola Patrick Jamie
		Noah Olga Quinn Ravi Sofia Theo Uma Victor Wendy Xavier Zoe Marta Ingrid Kofi Lucia Mateo Naomi Oscar Paolo Hana Boris`)
	colours    = strings.Fields(`red orange yellow green blue purple pink brown black white gray silver gold teal`)
	moreThings = strings.Fields(`acid actor album alley angle apron arrow attic autumn bacon bakery banner barrel beach beetle
		bishop border branch bridge brick bubble cabin camel canal canyon castle cattle cellar chapel cherry circle cliff
		cloud coast collar copper cotton cousin crater cricket crystal dagger dancer desert diamond dinner doctor dragon
		eagle echo elbow empire engine fabric falcon farmer fever finger forest fossil galaxy garden ginger glacier guitar
		harbor harvest helmet honey island ivory jacket jungle kernel kitchen lantern lawyer legend lizard magnet marble
		market meadow monkey motor museum napkin nephew nickel ocean olive orbit oyster palace panther parcel pepper pirate
		planet pocket potato puzzle quartz rabbit radar raven rocket saddle sailor salmon sandal season shadow shelter signal
		spider spring statue summer temple thunder tiger timber tunnel turtle uncle valley velvet violin wagon walnut window
		winter wizard yacht zebra`)

	alphabet = strings.Split("abcdefghijklmnopqrstuvwxyz", "")
	ordinals = strings.Fields(`first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth`)
	counts   = strings.Fields(`zero one two three four five six seven`)
)

// madeUpWord keeps a model from leaning on the words of a list.
func madeUpWord(random *rand.Rand) string {
	var word strings.Builder
	for syllable := range between(random, 2, 3) {
		if syllable > 0 || chance(random, 0.8) {
			word.WriteString(pick(random, strings.Fields("b b bl br c c c ch cr d d f g gr h j k l l m m n p p pr qu r r s s s sh st t t tr v w y z")...))
		}
		word.WriteString(pick(random, "a", "a", "e", "e", "i", "i", "o", "o", "u", "ea", "ou"))
		word.WriteString(mostly(random, 0.45, "", "n", "n", "r", "r", "l", "s", "t", "m", "ck", "d"))
	}
	return word.String()
}

// someWords returns real and made-up words, none of which begins another.
func someWords(random *rand.Rand, count int) (words []string) {
	madeUp := random.Float64()
	for len(words) < count {
		word := pick(random, mostly(random, 0.8, moreThings, things)...)
		if chance(random, madeUp) {
			word = madeUpWord(random)
		}
		if !slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, word) || strings.HasPrefix(word, w) }) {
			words = append(words, word)
		}
	}
	return words
}

// somePeople have different initials.
func somePeople(random *rand.Rand, count int) (people []string) {
	for len(people) < count {
		name := mostly(random, 0.85, pick(random, slices.Concat(names, moreNames)...), capital(madeUpWord(random)))
		if !slices.ContainsFunc(people, func(p string) bool { return p[0] == name[0] }) {
			people = append(people, name)
		}
	}
	return people
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// listed is "a", "a and b", or "a, b, and c".
func listed(items []string) string {
	if len(items) < 3 {
		return strings.Join(items, " and ")
	}
	return strings.Join(items[:len(items)-1], ", ") + ", and " + items[len(items)-1]
}

func each[T any](items []T, say func(i int, item T) string) []string {
	said := make([]string, len(items))
	for i, item := range items {
		said[i] = say(i, item)
	}
	return said
}

// fill puts values in the places of "{name}", given as names and values in turn.
func fill(template string, namesAndValues ...string) string {
	for i := 0; i < len(namesAndValues); i += 2 {
		template = strings.ReplaceAll(template, "{"+namesAndValues[i]+"}", namesAndValues[i+1])
	}
	return template
}

func options(choices []string) string {
	return "\nOptions:\n" + strings.Join(each(choices, func(i int, choice string) string { return optionLabel(i) + " " + choice + "." }), "\n")
}

func optionLabel(i int) string { return "(" + strings.ToUpper(alphabet[i]) + ")" }
