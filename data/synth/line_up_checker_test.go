package synth_test

import (
	"slices"
	"strings"

	"github.com/misstep/misstep/data"
)

var (
	nths    = strings.Fields("first second third fourth fifth sixth seventh")
	amounts = strings.Fields("zero one two three four five six seven")
)

// place reads words such as "the second-newest", counting from the left, the oldest, the cheapest or the winner.
func place(words string, size int) int {
	steps := max(0, slices.Index(nths, find(strings.Join(nths, "|"), words)))
	if re(`right|newest|most expensive|last`).MatchString(words) {
		return size - 1 - steps
	}
	return steps
}

func orders(things []string) (all [][]string) {
	if len(things) == 0 {
		return [][]string{nil}
	}
	for i, first := range things {
		for _, rest := range orders(slices.Delete(slices.Clone(things), i, i+1)) {
			all = append(all, append(rest, first))
		}
	}
	return all
}

// checkLineUp tries every order. A step is right if it gives exactly the places on which
// all orders agree that fit the statements cited so far, or leaves some of those for later.
func checkLineUp(trace data.Trace) int {
	var things []string
	for _, item := range re(`, and |, | and `).Split(find(`s: (.*?)\.`, trace.Input), -1) {
		things = append(things, strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(item, "a "), " book")))
	}
	size, anyThing := len(things), `\b(?:`+strings.Join(things, "|")+`)\b`
	statements := findAll(`[A-Z][^.]*\.`, find(`(?s)s: .*?\.(.*)\n(?:Q:|Which)`, trace.Input))
	possible, stated := orders(things), map[string]bool{}
	return firstWrong(trace, func(step string) bool {
		for _, statement := range statements {
			if data.StatesAnswer(step) || !strings.Contains(step, strings.TrimSuffix(statement, ".")) {
				continue
			}
			step = strings.Replace(step, strings.TrimSuffix(statement, "."), "", 1)
			named, rest := findAll(anyThing, strings.ToLower(statement)), re(anyThing).ReplaceAllString(strings.ToLower(statement), "")
			stated[named[0]] = stated[named[0]] || len(named) == 1
			possible = slices.DeleteFunc(possible, func(order []string) bool {
				if len(named) == 1 {
					return slices.Index(order, named[0]) != place(rest, size)
				}
				return (slices.Index(order, named[0]) < slices.Index(order, named[1])) != re(`left of|older|less|above`).MatchString(rest)
			})
			if len(named) == 1 && re(`^, so |^\. There are`).MatchString(step) {
				return explains(step, place(rest, size), size)
			}
		}
		step = strings.ToLower(step)
		if data.StatesAnswer(step) {
			return len(possible) == 1 && find(anyThing, step) == possible[0][place(re(anyThing).ReplaceAllString(step, ""), size)]
		}
		if !strings.Contains(step, ": ") {
			return true
		}
		for i, thing := range readPlaces(step, anyThing, size) {
			agreed := !slices.ContainsFunc(possible, func(order []string) bool { return order[i] != possible[0][i] })
			if thing != "" && (!agreed || thing != possible[0][i]) || thing == "" && agreed && stated[possible[0][i]] {
				return false
			}
		}
		return true
	})
}

func explains(step string, at, size int) bool {
	switch {
	case strings.Contains(step, "so there are"):
		return find(`there are (\w+)`, step) == amounts[at] && find(`and (\w+)`, step) == amounts[size-1-at]
	case strings.Contains(step, "so it is"):
		return place(find(`it is (.*) and`, step), size) == at && place(find(` and (.*)`, step), size) == at
	}
	return find(`is (\w+)\.$`, step) == nths[at]
}

func readPlaces(step, anyThing string, size int) []string {
	lead, list, _ := strings.Cut(step, ": ")
	places := make([]string, size)
	if strings.Contains(list, ", then ") || strings.HasPrefix(list, "first") {
		for entry := range strings.SplitSeq(list, ", then ") {
			places[slices.Index(nths, find(`\w+`, entry))] = find(anyThing, entry)
		}
	} else {
		for i, entry := range strings.Split(list, ", ") {
			places[i] = find(anyThing, entry)
		}
	}
	if re(`(newest|most|most expensive) to `).MatchString(lead) {
		slices.Reverse(places)
	}
	return places
}
