package synth_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/misstep/misstep/data"
)

// Given the question's start and its instructions, it says what each step's
// result should be after the result that the step before wrote.
type chainChecker struct {
	start, instruction, result string
	apply                      func(state string, instruction []string) string
	answer                     func(question, state string) string
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

var chainCheckers = map[string]chainChecker{
	"running_total": {
		start: `Start with (\d+)`, instruction: `(Add|Subtract|Multiply by) (\d+)`, result: `= (\S+)$`,
		apply: func(state string, in []string) string {
			a, b := number(state), number(in[2])
			return strconv.Itoa(map[string]int{"Add": a + b, "Subtract": a - b, "Multiply by": a * b}[in[1]])
		},
	},
	"grid_walk": {
		start: `stands at (\(.*?\))`, instruction: `goes (\d+) (\w+)`, result: `leads to (.*)\.$`,
		apply: func(state string, in []string) string {
			x, y, _ := strings.Cut(strings.Trim(state, "()"), ", ")
			moved := map[string]int{in[2]: number(in[1])}
			return fmt.Sprintf("(%d, %d)", number(x)+moved["east"]-moved["west"], number(y)+moved["north"]-moved["south"])
		},
	},
	"list_edits": {
		start: `holds: (.*?)\.`, instruction: `(Remove|Replace|Insert (\w+) before) item (\d+)(?: with (\w+))?`, result: `: (.*)\.$`,
		apply: func(state string, in []string) string {
			items, i := strings.Split(state, ", "), number(in[3])-1
			middle := map[string][]string{"Remove": nil, "Replac": {in[4]}, "Insert": {in[2], items[i]}}[in[1][:6]]
			return strings.Join(slices.Concat(items[:i], middle, items[i+1:]), ", ")
		},
	},
	"trades": {
		start: `^(.*?)\.`, instruction: `(\w+) trades with (\w+)`, result: `: (.*)\.$`,
		apply: func(state string, in []string) string {
			a, b := heldBy(in[1], state), heldBy(in[2], state)
			return strings.NewReplacer(in[1]+" has the "+a, in[1]+" has the "+b, in[2]+" has the "+b, in[2]+" has the "+a).Replace(state)
		},
		answer: func(question, state string) string { return heldBy(find(`What does (\w+) have`, question), state) },
	},
}

var patterns = map[string]*regexp.Regexp{}

func re(pattern string) *regexp.Regexp {
	if patterns[pattern] == nil {
		patterns[pattern] = regexp.MustCompile(pattern)
	}
	return patterns[pattern]
}

// find gives the first group of the first match, or "".
func find(pattern, text string) string { return append(findAll(pattern, text), "")[0] }

func findAll(pattern, text string) (found []string) {
	for _, match := range re(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[min(1, len(match)-1)])
	}
	return found
}

func heldBy(person, state string) string { return find(person+` has the (\w+)`, state) }

func (c chainChecker) check(t *testing.T, trace data.Trace) {
	t.Helper()
	if c.answer == nil {
		c.answer = func(_, state string) string { return state }
	}
	instructions := regexp.MustCompile(c.instruction).FindAllStringSubmatch(trace.Input, -1)
	require.Len(t, trace.Steps, len(instructions)+1)
	written := find(c.start, trace.Input)
	truth := written
	for i, instruction := range instructions {
		want := c.apply(written, instruction)
		written, truth = find(c.result, trace.Steps[i]), c.apply(truth, instruction)
		require.Equal(t, data.Index(i) == trace.Mistake, written != want, "step %d of %+v", i, trace)
	}
	require.Equal(t, c.answer(trace.Input, written), trace.Answer)
	require.Equal(t, c.answer(trace.Input, truth), trace.Target)
}
