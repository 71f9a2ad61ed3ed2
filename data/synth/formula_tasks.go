package synth

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A ladder is units from large to small, with how many of each make the one before.
type ladder struct {
	units   []string
	factors []int
}

var ladders = []ladder{
	{strings.Fields("weeks days hours minutes seconds"), []int{7, 24, 60, 60}},
	{strings.Fields("gallons quarts pints cups ounces"), []int{4, 2, 2, 8}},
	{strings.Fields("furlongs chains yards feet inches"), []int{10, 22, 3, 12}},
	{strings.Fields("kilometers meters centimeters millimeters"), []int{1000, 100, 10}},
}

func poseUnitConversion(random *rand.Rand) Problem {
	l, amount := pick(random, ladders...), between(random, 2, 40)
	from := random.IntN(len(l.factors) - 1)
	to := between(random, from+2, len(l.factors))
	form := pick(random, "%d %s * %d = %d %s", "%d %s is %[1]d x %[3]d = %d %s.", "Convert %d %s with a factor of %d: %d %s.")
	type state struct{ unit, amount int }
	question := fmt.Sprintf(pick(random, "Convert %d %s to %s.", "Express %d %s in %s."), amount, l.units[from], l.units[to])
	return unfold(random, question, state{from, amount}, func(s state, t turn) (string, state) {
		if s.unit == to {
			return "So the answer is " + strconv.Itoa(s.amount), s
		}
		factor, carried, result := l.factors[s.unit], s.amount, 0
		switch t.slipKind(1, 1, 1) {
		case 0:
			factor = pick(t.slip, pick(t.slip, ladders...).factors...)
		case 1:
			carried += pick(t.slip, -1, 1, 10)
		case 2:
			result = pick(t.slip, 10, -2, factor)
		}
		result += carried * factor
		return fmt.Sprintf(form, carried, l.units[s.unit], factor, result, l.units[s.unit+1]), state{s.unit + 1, result}
	})
}

func poseBoolean(random *rand.Rand) Problem {
	truths := []string{"False", "True"}
	words := []string{pick(random, truths...)}
	for range between(random, 3, 6) { // Each operator wraps all before it, on one side or the other.
		operator, operand := pick(random, "and", "or", "xor"), pick(random, truths...)
		words = pick(random, slices.Concat([]string{"("}, words, []string{operator, operand, ")"}), slices.Concat([]string{"(", operand, operator}, words, []string{")"}))
	}
	form := pick(random, "{part} is {value}, which leaves {rest}", "{part} = {value}. Now: {rest}", "Replace {part} by {value}: {rest}")
	return unfold(random, pick(random, "Evaluate ", "Find the truth value of ")+strings.Join(words, " "), words, func(words []string, t turn) (string, []string) {
		end := slices.Index(words, ")")
		if end < 0 {
			return "So the answer is " + words[0], words
		}
		part := words[end-3 : end]
		a, b := part[0] == "True", part[2] == "True"
		holds, kind := map[string]bool{"and": a && b, "or": a || b, "xor": a != b}[part[1]], t.slipKind(1, 1)
		value := capital(strconv.FormatBool(holds != (kind == 0)))
		rest := slices.Concat(words[:end-4], []string{value}, words[end+1:])
		if at := slices.IndexFunc(rest, func(word string) bool { return slices.Contains(truths, word) }); kind == 1 {
			rest[at] = otherThan(t.slip, rest[at], truths)
		}
		return fill(form, "part", strings.Join(part, " "), "value", value, "rest", strings.Join(rest, " ")), rest
	})
}
