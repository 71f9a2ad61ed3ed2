package synth

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A sum is numbers with an operator between each two, and no brackets.
type sum struct {
	terms     []int
	operators []string
}

func (s sum) written(bracketsNegatives bool, times string) string {
	var text strings.Builder
	for i, term := range s.terms {
		if i > 0 {
			text.WriteString(" " + strings.Replace(s.operators[i-1], "*", times, 1) + " ")
		}
		if term < 0 && i > 0 && bracketsNegatives {
			text.WriteString("(" + strconv.Itoa(term) + ")")
		} else {
			text.WriteString(strconv.Itoa(term))
		}
	}
	return text.String()
}

// reduced works out the first product, or else the first operator.
func (s sum) reduced() sum {
	i := max(0, slices.Index(s.operators, "*"))
	a, b := s.terms[i], s.terms[i+1]
	value := map[string]int{"+": a + b, "-": a - b, "*": a * b}[s.operators[i]]
	return sum{slices.Replace(slices.Clone(s.terms), i, i+2, value), slices.Delete(slices.Clone(s.operators), i, i+1)}
}

func (s sum) value() int {
	for len(s.operators) > 0 {
		s = s.reduced()
	}
	return s.terms[0]
}

// slipped has a sign turned, a term dropped or doubled, or a term miscalculated.
func (s sum) slipped(random *rand.Rand) sum {
	s = sum{slices.Clone(s.terms), slices.Clone(s.operators)}
	switch i, kind := random.IntN(len(s.terms)), weighted(random, 6, 2, 1, 5); {
	case kind == 0:
		s.terms[i] = -s.terms[i]
	case kind == 1 && i > 0:
		s.terms, s.operators = slices.Delete(s.terms, i, i+1), slices.Delete(s.operators, i-1, i)
	case kind == 2:
		s.terms, s.operators = append(s.terms, s.terms[i]), append(s.operators, "+")
	default:
		s.terms[i] += pick(random, 1, -1, 2, -2, 4, 10, -10)
	}
	return s
}

// A sumSolver names the bracketed parts of an expression, works out each, and combines them.
type sumSolver struct {
	parts                 []sum
	operators             []string
	plan, part, last      string
	times                 string
	bracketsEach, negated bool
}

type sumState struct {
	planned bool
	values  []int
}

func poseNestedSums(random *rand.Rand) Problem {
	operators := func(n int) []string {
		return each(make([]int, n), func(int, int) string { return pick(random, "+", "-", "*") })
	}
	s := sumSolver{
		plan: `This expression can be written as "{outer}", where {parts}.`, part: "Let's calculate {name} = {work}.",
		last:  "Then, the whole is {outer} = {work}. So the answer is {value}",
		times: "*", bracketsEach: true, negated: chance(random, 0.5),
	}
	for range pick(random, 2, 2, 3, 4, 4) {
		part := sum{operators: operators(pick(random, 1, 2, 3, 3, 3))}
		for range len(part.operators) + 1 {
			part.terms = append(part.terms, between(random, -9, 9))
		}
		s.parts = append(s.parts, part)
	}
	s.operators = operators(len(s.parts) - 1)
	question := "(" + s.outer(func(i int) string { return "(" + s.parts[i].written(false, "*") + ")" }) + ") ="
	if chance(random, 0.4) {
		s.plan = pick(random, s.plan, "Write it as {outer} with {parts}.")
		s.part = pick(random, s.part, "{name} = {work}", "Next, evaluate {name}: {work}.")
		s.last = pick(random, s.last, "Combining them, {outer} = {work}, so the answer is {value}")
		s.times, s.bracketsEach = pick(random, "*", "×"), chance(random, 0.3)
	}
	return unfold(random, question, sumState{}, s.write)
}

func (s sumSolver) outer(part func(i int) string) string {
	text := part(0)
	for i, operator := range s.operators {
		text += " " + operator + " " + part(i+1)
	}
	return text
}

func partName(i int) string { return strings.ToUpper(alphabet[i]) }

func (s sumSolver) write(state sumState, t turn) (string, sumState) {
	outer := s.outer(partName)
	if !state.planned {
		parts := each(s.parts, func(i int, part sum) string { return partName(i) + " = (" + part.written(false, s.times) + ")" })
		return fill(s.plan, "outer", outer, "parts", listed(parts)), sumState{planned: true}
	}
	if done := len(state.values); done < len(s.parts) {
		work, value := s.work(s.parts[done], t)
		return fill(s.part, "name", partName(done), "work", work), sumState{true, append(slices.Clone(state.values), value)}
	}
	work, value := s.work(sum{state.values, s.operators}, t)
	return fill(s.last, "outer", outer, "work", work, "value", strconv.Itoa(value)), state
}

// work is a chain of equalities. A slip spoils one link, or now and then the copy that starts it.
func (s sumSolver) work(start sum, t turn) (string, int) {
	slipAt := noSlip
	if t.slip != nil {
		slipAt = mostly(t.slip, 0.93, between(t.slip, 1, len(start.operators)), 0)
	}
	var links []string
	for at, now := 0, start; ; at, now = at+1, now.reduced() {
		if at == slipAt {
			if wrong := now.slipped(t.slip); wrong.value() != now.value() {
				now = wrong
			}
		}
		text := now.written(s.negated && at > 0, s.times)
		if len(now.operators) == 0 {
			return strings.Join(append(links, text), " = "), now.terms[0]
		}
		if s.bracketsEach {
			text = "(" + text + ")"
		}
		links = append(links, text)
	}
}
