package synth_test

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/misstep/misstep/data"
)

// Each gives the index of a trace's first mistake, or -1.
var checkers = map[string]func(data.Trace) int{
	"alphabetical_order": checkSorting, "swaps": checkSwaps, "line_up": checkLineUp, "nested_sums": checkSums, "brackets": checkBrackets,
	"boolean": checkBoolean, "unit_conversion": checkUnits, "rearranging": checkRearranging,
}

func firstWrong(trace data.Trace, right func(step string) bool) int {
	return slices.IndexFunc(trace.Steps, func(step string) bool { return !right(step) })
}

func reversed(list []string) []string {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

func checkBrackets(trace data.Trace) int {
	const bracket = `[][(){}<>]`
	input, stack := findAll(bracket, trace.Input), []string{}
	return firstWrong(trace, func(step string) bool {
		written := findAll(bracket, strings.Replace(step, " -> ", " ", 1))
		switch {
		case len(written) == 0 && !re(`final stack|Still open|is finished`).MatchString(step) && !data.StatesAnswer(step):
			return len(stack) == 0
		case data.StatesAnswer(step):
			closing := strings.NewReplacer("(", ")", "[", "]", "{", "}", "<", ">").Replace(strings.Join(reversed(stack), " "))
			return len(input) == 0 && trace.Answer == closing
		case re(`in that order|From the top`).MatchString(step):
			return len(input) == 0 && slices.Equal(written, reversed(stack))
		case re(`final stack|Still open|is finished`).MatchString(step):
			return len(input) == 0 && slices.Equal(written, stack)
		case len(input) == 0 || written[0] != input[0]:
			return false
		case strings.Contains("([{<", input[0]):
			stack = append(stack, input[0])
		default:
			stack = stack[:len(stack)-1]
		}
		input = input[1:]
		return slices.Equal(written[1:], stack)
	})
}

func checkSwaps(trace data.Trace) int {
	people := findAll(`[A-Z]\w*`, find(`^(.*?) (?:are|meet) `, trace.Input))
	choices := findAll(`(?m)^\([A-G]\) (.*?)(?: ball| present)?\.$`, trace.Input)
	held, swaps := map[string]string{}, re(`(?:First|Then|Finally), (\w+) and (\w+)`).FindAllStringSubmatch(trace.Input, -1)
	for i, person := range people {
		held[person[:1]] = choices[i]
	}
	anyThing := `\b(?:` + strings.Join(choices, "|") + `)\b`
	restated := len(trace.Steps) == len(swaps)+2
	return firstWrong(trace, func(step string) bool {
		if data.StatesAnswer(step) {
			return len(swaps) == 0 && trace.Answer == "("+string(rune('A'+slices.Index(choices, held[find(`At the end, (\w)`, trace.Input)])))+")"
		}
		// Things become #, and people their initials.
		shown := findAll(anyThing, step)
		text := re(`^(At the start|Initially|Start|After|Swap)\b|\bNow\b`).ReplaceAllString(re(anyThing).ReplaceAllString(step, "#"), "")
		tokens := findAll(`#|\b[A-Z]`, text)
		named := tokens[:len(tokens)-2*len(shown)]
		matches := func() bool {
			for i, thing := range shown {
				if held[tokens[len(named)+2*i]] != thing {
					return false
				}
			}
			return true
		}
		if restated {
			restated = false
			return matches()
		}
		a, b := swaps[0][1][:1], swaps[0][2][:1]
		held[a], held[b], swaps = held[b], held[a], swaps[1:]
		return matches() && (len(named) == 0 || slices.Contains(named, a) && slices.Contains(named, b))
	})
}

// ties reads a list such as `(1) "a" < ["b" ? "c"]` into groups of the given words, each in order.
func ties(text string, words []string) (groups [][]string) {
	open := false
	for _, token := range findAll(`[a-z]+|[][(){}]`, re(`\(\d+\)`).ReplaceAllString(text, "")) {
		switch {
		case strings.Contains("([{", token):
			open, groups = true, append(groups, nil)
		case strings.Contains(")]}", token):
			open = false
			slices.Sort(groups[len(groups)-1])
		case open:
			groups[len(groups)-1] = append(groups[len(groups)-1], token)
		case slices.Contains(words, token):
			groups = append(groups, []string{token})
		}
	}
	return groups
}

func checkSorting(trace data.Trace) int {
	words := strings.Fields(find(`([a-z ]+)$`, trace.Input))
	sorted := slices.Sorted(slices.Values(words))
	groups, depths, at, listed := [][]string{sorted}, []int{0}, 0, false
	same := func(a, b [][]string) bool { return slices.EqualFunc(a, b, slices.Equal) }
	return firstWrong(trace, func(step string) bool {
		if !listed {
			if at = slices.IndexFunc(groups, func(g []string) bool { return len(g) > 1 }); at < 0 || data.StatesAnswer(step) {
				return at < 0 && trace.Answer == strings.Join(sorted, " ")
			}
			listed = true
			for _, word := range groups[at] {
				m := re(`\b` + word + `\b['"]?(?:: | -> | \()"?([a-z])\b(?:" \(|=)?(\d*)`).FindStringSubmatch(step)
				if m == nil || m[1][0] != word[depths[at]] || m[2] != "" && number(m[2]) != int(m[1][0]-'a')+1 {
					return false
				}
			}
			return true
		}
		var parts [][]string
		var ranks []string
		for i, word := range groups[at] {
			if depth := depths[at]; i == 0 || word[depth] != groups[at][i-1][depth] {
				parts, ranks = append(parts, nil), append(ranks, strconv.Itoa(int(word[depth]-'a')+1))
			}
			parts[len(parts)-1] = append(parts[len(parts)-1], word)
		}
		depths = slices.Replace(depths, at, at+1, slices.Repeat([]int{depths[at] + 1}, len(parts))...)
		groups, listed = slices.Replace(groups, at, at+1, parts...), false
		halves := re(`Hence,|The whole list|so overall`).Split(step, 2)
		written := findAll(`\d+`, halves[0])
		return same(ties(halves[0], words), parts) && (written == nil || slices.Equal(written, ranks)) && (len(halves) == 1 || same(ties(halves[1], words), groups))
	})
}

// evaluate leaves the arithmetic to Go's own type checker.
func evaluate(expression string) float64 {
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, strings.NewReplacer("×", "*", "x", "*", "-", " - ").Replace(expression))
	if err != nil {
		panic(expression + ": " + err.Error())
	}
	value, _ := constant.Float64Val(constant.ToFloat(result.Value))
	return value
}

func checkSums(trace data.Trace) int {
	parts := findAll(`\(([^()]+)\)`, trace.Input)
	wants := append(parts, strings.TrimSuffix(trace.Input, "="))
	if !slices.Equal(findAll(`[A-D] = \((.*?)\)`, strings.ReplaceAll(trace.Steps[0], "×", "*")), parts) {
		return 0
	}
	for i, step := range trace.Steps[1:] {
		for link := range strings.SplitSeq(find(`[A-D](?: =|:) ([-(\d][^A-Z,.]*)`, step), "=") {
			if evaluate(link) != evaluate(wants[i]) {
				return i + 1
			}
		}
	}
	return -1
}

func checkBoolean(trace data.Trace) int {
	const formula = `[()]|True|False|\b(?:and|or|xor)\b`
	now := strings.Join(findAll(formula, trace.Input), " ")
	return firstWrong(trace, func(step string) bool {
		m := re(`\( (\w+) (\w+) (\w+) \)`).FindStringSubmatch(now)
		if m == nil {
			return trace.Answer == now
		}
		trues, value := strings.Count(m[0], "True"), "False"
		if m[2] == "and" && trues == 2 || m[2] == "or" && trues > 0 || m[2] == "xor" && trues == 1 {
			value = "True"
		}
		now = strings.Replace(now, m[0], value, 1)
		return strings.Join(findAll(formula, step), " ") == strings.Join([]string{m[1], m[2], m[3], value, now}, " ")
	})
}

func checkUnits(trace data.Trace) int {
	sizes := map[string]int{
		"weeks": 604800, "days": 86400, "hours": 3600, "minutes": 60, "seconds": 1, "gallons": 128, "quarts": 32, "pints": 16, "cups": 8, "ounces": 1,
		"furlongs": 7920, "chains": 792, "yards": 36, "feet": 12, "inches": 1, "kilometers": 1e6, "meters": 1000, "centimeters": 10, "millimeters": 1,
	}
	amount := number(find(`\d+`, trace.Input)) * sizes[find(`\d+ (\w+)`, trace.Input)]
	return firstWrong(trace, func(step string) bool {
		if data.StatesAnswer(step) {
			return number(trace.Answer)*sizes[find(`(\w+)\.$`, trace.Input)] == amount
		}
		return !slices.ContainsFunc(re(`(\d+) ([a-z]{4,})`).FindAllStringSubmatch(step, -1), func(m []string) bool { return number(m[1])*sizes[m[2]] != amount })
	})
}

func checkRearranging(trace data.Trace) int {
	words, orders := itemsOf(trace.Input), strings.Split(find(`^(.*?):`, trace.Input), ", then ")
	known := `\b(?:` + strings.Join(words, "|") + `)\b`
	return firstWrong(trace, func(step string) bool {
		before, n := slices.Clone(words), len(words)
		for i := 0; i < n && len(orders) > 0; i++ {
			switch orders[0][:4] {
			case "turn":
				words[i] = before[n-1-i]
			case "exch":
				words[i] = before[(i+n/2)%n]
			case "put ":
				words[(i+1)%2*(n/2)+i/2] = before[i]
			}
		}
		orders = orders[min(1, len(orders)):]
		return slices.Equal(findAll(known, step), words)
	})
}
