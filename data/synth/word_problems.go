package synth

import (
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/arithmetic"
)

var (
	// calculation is GSM8K's note of a step's arithmetic: "<<48/2=24>>".
	calculation = regexp.MustCompile(`<<([^<>=]*)=([^<>=]*)>>`)
	numeral     = regexp.MustCompile(`\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\d*\.?\d+`)
)

// A wordSolver rewrites a person's solution. After a slip it works each later calculation out again.
type wordSolver struct {
	lines []string
	given []string // the question's numbers
	// restated lines come first, and repeat facts of the question, as models like to.
	restated   int
	keepsNotes bool
}

type wordState struct {
	line int
	// changed maps the solution's own results to those that the trace has in their place.
	changed []string
}

// WordProblems makes a task of solutions that are written as in GSM8K: a step a line, with notes
// such as "<<48/2=24>>", and then "#### 72". There must be at least one. Its wrong steps
// take a wrong number or operation, leave out a term, or miscalculate.
func WordProblems(name string, worked []data.WorkedProblem) Task {
	return Task{Name: name, Pose: func(random *rand.Rand) Problem {
		problem := pick(random, worked...)
		return poseWordProblem(problem.Question, problem.Solution, random)
	}}
}

func poseWordProblem(question, solution string, random *rand.Rand) Problem {
	s := wordSolver{given: numeral.FindAllString(question, -1), keepsNotes: chance(random, 0.7)}
	closing := pick(random, "The answer is ", "The answer is: ", "So the answer is ", "#### ")
	if sentences := strings.SplitAfter(question, ". "); chance(random, 0.4) {
		for _, fact := range sentences[:min(len(sentences)-1, between(random, 1, 2))] {
			s.lines, s.restated = append(s.lines, pick(random, "", "", "We know this: ")+strings.TrimSpace(fact)), s.restated+1
		}
	}
	for line := range strings.Lines(solution) {
		if line = strings.TrimSpace(line); line != "" {
			if answer, last := strings.CutPrefix(line, "#### "); last {
				if line = closing + answer; closing != "#### " && chance(random, 0.4) {
					s.lines = append(s.lines, "#### "+answer)
				}
			}
			s.lines = append(s.lines, line)
		}
	}
	problem := unfold(random, question, wordState{}, s.write)
	if _, answer, found := strings.Cut(solution, "#### "); found {
		problem.Target = strings.TrimSpace(answer)
	}
	return problem
}

func (s wordSolver) write(state wordState, t turn) (string, wordState) {
	if state.line == len(s.lines) {
		return "", state
	}
	original := s.lines[state.line]
	line := renumber(original, state.changed...)
	state.line++
	if notes := calculation.FindAllStringSubmatch(original, -1); len(notes) == 1 {
		result := notes[0][2]
		// The result is set aside, so that changing a number like it leaves it alone.
		at := calculation.FindStringIndex(original)
		before, after := renumber(original[:at[0]], state.changed...), original[at[1]:]
		expression, miscalculates := renumber(notes[0][1], state.changed...), false
		if t.slip != nil {
			before, expression, miscalculates = s.slip(t.slip, before, expression, state)
		}
		value, stated := arithmetic.Evaluate(expression), arithmetic.Evaluate(result)
		if miscalculates && value != nil {
			value.Add(value, big.NewRat(pick[int64](t.slip, 1, 2, 4, 10, 20, 100), 1))
		}
		switch {
		case value == nil || stated == nil:
		case value.Cmp(stated) != 0 && (expression != notes[0][1] || miscalculates):
			written := strings.TrimSuffix(strings.TrimRight(value.FloatString(2), "0"), ".")
			// Random slips give a negative or ragged result far more often than a model's do.
			if t.slip != nil && (value.Sign() <= 0 || !value.IsInt() && stated.IsInt()) && chance(t.slip, 0.6) {
				return s.write(wordState{state.line - 1, state.changed}, turn{wording: t.wording})
			}
			state.changed = slices.Concat([]string{result, written}, state.changed)
			line = before + "<<" + expression + "=" + written + ">>" + renumber(after, state.changed...)
		}
	}
	if numbers := numeral.FindAllString(line, -1); t.slip != nil && len(numbers) > 0 && (state.line <= s.restated || state.line == len(s.lines) || strings.HasPrefix(line, "#### ")) {
		line, state.changed = s.miscopy(t.slip, line, strings.ReplaceAll(pick(t.slip, numbers...), ",", ""), state)
	}
	if !s.keepsNotes {
		line = calculation.ReplaceAllString(line, "")
	}
	return line, state
}

// miscopy gets a number wrong where a step only repeats it: from the question, or as the answer.
func (s wordSolver) miscopy(random *rand.Rand, line, number string, state wordState) (string, []string) {
	other := mostly(random, 0.5, strconv.Itoa(numberIn(number)+pick(random, 1, 2, 5, 10)), s.known(state)...)
	if a, b := arithmetic.Evaluate(number), arithmetic.Evaluate(other); a == nil || b == nil || a.Cmp(b) == 0 {
		return line, state.changed
	}
	return renumber(line, number, other), slices.Concat([]string{number, other}, state.changed)
}

// known lists the numbers of the question and of the earlier steps.
func (s wordSolver) known(state wordState) []string {
	earlier := renumber(strings.Join(s.lines[:state.line-1], " "), state.changed...)
	return each(slices.Concat(s.given, numeral.FindAllString(earlier, -1), []string{"2"}), func(_ int, n string) string { return strings.ReplaceAll(n, ",", "") })
}

var writtenOperators = map[string]string{"+": `\+`, "-": `[-–]`, "*": `[*x×]`, "/": `[/÷]`}

// slip changes the expression and the text before it alike, or neither.
func (s wordSolver) slip(random *rand.Rand, text, expression string, state wordState) (_, _ string, miscalculates bool) {
	operands := numeral.FindAllString(expression, -1)
	if len(operands) < 2 {
		return text, expression, false
	}
	last, operand := operands[len(operands)-1], pick(random, operands...)
	operator := strings.TrimSpace(strings.TrimSuffix(expression, last))
	operator = operator[len(operator)-1:]
	// tail is the last operator and operand as the text writes them, up to the equals sign.
	tail, _ := regexp.Compile(`\s*` + writtenOperators[operator] + `(\s*\$?` + regexp.QuoteMeta(last) + `\b[^=\d]*=[^=\d]*)$`)
	endsInTail := writtenOperators[operator] != "" && strings.HasSuffix(expression, operator+last) && tail.MatchString(text)
	switch kind := weighted(random, 5, 3, 2, 1, 2); {
	case kind == 1 && endsInTail:
		other := otherThan(random, operator, []string{"+", "-", "*", "/"})
		return tail.ReplaceAllStringFunc(text, func(match string) string {
			return regexp.MustCompile(writtenOperators[operator]).ReplaceAllLiteralString(match[:strings.Index(match, last)], other) + match[strings.Index(match, last):]
		}), strings.TrimSuffix(expression, operator+last) + other + last, false
	case kind == 2 && endsInTail && len(operands) > 2:
		match := tail.FindString(text)
		return strings.TrimSuffix(text, match) + " " + match[strings.Index(match, "="):], strings.TrimSuffix(expression, operator+last), false
	case kind == 4:
		return text, expression, true
	case renumber(text, operand, "?") != text:
		other := pick(random, s.known(state)...)
		if kind == 3 {
			other = pick(random, "3", "4", "5", "6", "8", "10", "12", "15", "20", "25", "40")
		}
		return renumber(text, operand, other), renumber(expression, operand, other), false
	}
	return text, expression, false
}

// renumber replaces whole numbers, given as old and new in turn. The first pair that fits counts.
func renumber(text string, pairs ...string) string {
	if len(pairs) == 0 {
		return text
	}
	return numeral.ReplaceAllStringFunc(text, func(number string) string {
		for i := 0; i < len(pairs); i += 2 {
			if strings.ReplaceAll(number, ",", "") == pairs[i] {
				return pairs[i+1]
			}
		}
		return number
	})
}
