package synth

import (
	"math/rand/v2"
	"slices"
	"strings"
)

var (
	openers = []string{"(", "[", "{", "<"}
	closers = []string{")", "]", "}", ">"}
)

// A bracketSolver finishes a sequence of brackets, with a stack.
type bracketSolver struct {
	symbols []string
	// Each is a step's template. Those before and after read may be empty.
	intro, begin, read, end, pop, answer string
	empty, gap                           string
}

type bracketState struct {
	opened, read, closed int // steps before the symbols, symbols, and steps after them
	stack                []string
}

func poseBrackets(random *rand.Rand) Problem {
	s := bracketSolver{
		symbols: unclosedBrackets(random), gap: " ", empty: "empty",
		intro: pick(random, "We should take each input symbol one by one and keep track of the stack.", "We process the input one symbol at a time, tracking the stack configuration."),
		begin: "stack: empty", read: "{symbol} ; stack: {stack}",
		end:    pick(random, `Now, we have reached the end. The final stack is "{stack}".`, `That was the end of the input. The final stack is "{stack}".`),
		pop:    pick(random, "We need to pop out {quoted} one by one in that order.", "We will pop {quoted} in that order."),
		answer: "So, we need {quoted}. So the answer is {stack}",
	}
	if chance(random, 0.45) {
		s.intro = pick(random, s.intro, "", "Let's keep a stack of the brackets that are still open.", "I will scan from left to right.")
		s.begin = pick(random, s.begin, "", "", "The stack starts empty.")
		s.read = pick(random, "Read {symbol}: {verb}. Stack: {stack}", "{symbol} -> {stack}", "Next is '{symbol}', so we {verb}. The stack is now {stack}",
			"{verb} {symbol}, stack = {stack}", "Symbol `{symbol}` | open: {stack}", "After {symbol} the stack holds {stack}.", "Input: {symbol}, stack: {stack}",
			"We see {symbol} and {verb}, which leaves {stack}.")
		s.end = pick(random, s.end, "", "No symbols are left. Still open: {stack}.", "The input is finished, with {stack} on the stack.")
		s.pop = pick(random, s.pop, "", "", "From the top, that is {quoted}.")
		s.answer = pick(random, s.answer, "Closing them in reverse, the answer is {stack}", "The answer is {stack}")
		s.empty, s.gap = pick(random, "empty", "nothing"), pick(random, " ", " ", "", ", ")
	}
	question := mostly(random, 0.7, "", "Close the brackets that stay open. Input: ", "Complete the sequence so that all parentheses are closed: ", "Which brackets finish this?\n")
	return unfold(random, question+strings.Join(s.symbols, " "), bracketState{}, s.write)
}

func unclosedBrackets(random *rand.Rand) (symbols []string) {
	length, open := mostly(random, 0.8, between(random, 3, 24), between(random, 20, 60)), mostly(random, 0.7, between(random, 1, 3), between(random, 1, 6))
	var stack []int
	for len(symbols) < length || len(stack) == 0 || len(stack) > open {
		if len(stack) == 0 || len(symbols) < length && len(stack) < 14 && chance(random, 0.58) {
			stack = append(stack, random.IntN(len(openers)))
			symbols = append(symbols, openers[stack[len(stack)-1]])
		} else {
			symbols, stack = append(symbols, closers[stack[len(stack)-1]]), stack[:len(stack)-1]
		}
	}
	return symbols
}

func (s bracketSolver) write(state bracketState, t turn) (string, bracketState) {
	present := func(templates ...string) []string {
		return slices.DeleteFunc(templates, func(template string) bool { return template == "" })
	}
	if opening := present(s.intro, s.begin); state.opened < len(opening) {
		state.opened++
		return opening[state.opened-1], state
	}
	left := len(s.symbols) - state.read
	switch {
	case left > 0 && (left > 2 || t.slipKind(3, 1) != 1):
		return s.readSymbol(state, t)
	case left > 0: // Stops short.
		state.read, t.slip = len(s.symbols), nil
	case state.closed == 0 && t.slipKind(2, 1) == 1: // Reads on past the end.
		return s.apply(state, pick(t.slip, slices.Concat(openers, closers)...), noSlip, t)
	}
	template := present(s.end, s.pop, s.answer)[state.closed]
	if state.closed++; t.slip != nil {
		if wrong := garbled(t.slip, state.stack); len(wrong) > 0 {
			state.stack = wrong
		}
	}
	shown := slices.Clone(state.stack)
	if template != s.end {
		slices.Reverse(shown)
	}
	if template == s.answer {
		shown = each(shown, func(_ int, symbol string) string { return closerOf(symbol) })
		s.gap = " "
	}
	quoted := each(shown, func(_ int, symbol string) string { return `"` + symbol + `"` })
	return fill(template, "quoted", strings.Join(quoted, ", "), "stack", s.show(shown)), state
}

func closerOf(symbol string) string {
	return closers[max(slices.Index(openers, symbol), slices.Index(closers, symbol))]
}

const (
	misreads = iota
	skips
	invents
	mishandles
	garblesStack
)

func (s bracketSolver) readSymbol(state bracketState, t turn) (string, bracketState) {
	symbol, kind := s.symbols[state.read], t.slipKind(4, 4, 3, 7, 1)
	switch state.read++; {
	case kind == misreads:
		symbol = otherThan(t.slip, symbol, slices.Concat(openers, closers))
	case kind == skips && state.read < len(s.symbols) && s.symbols[state.read] != symbol:
		symbol = s.symbols[state.read]
		state.read++
	case kind == invents && len(state.stack) > 0:
		if top := closerOf(state.stack[len(state.stack)-1]); top != symbol {
			symbol = top
			state.read--
		}
	}
	return s.apply(state, symbol, kind, t)
}

func (s bracketSolver) apply(state bracketState, symbol string, kind int, t turn) (string, bracketState) {
	verb, pops, pushes := "pop", 1, []string(nil)
	if slices.Contains(openers, symbol) {
		verb, pops, pushes = "push", 0, []string{symbol}
	}
	switch {
	case kind == mishandles && verb == "pop" && chance(t.slip, 0.15):
		pops, pushes = 0, []string{symbol}
	case kind == mishandles && verb == "pop":
		pops = mostly(t.slip, 0.75, 2, 0, 0, 3)
	case kind == mishandles && chance(t.slip, 0.5):
		pops, pushes = pick(t.slip, 1, 1, 0), nil
	case kind == mishandles:
		pops = 1
	}
	state.stack = slices.Concat(state.stack[:max(0, len(state.stack)-pops)], pushes)
	if kind == garblesStack {
		state.stack = garbled(t.slip, state.stack)
	}
	return fill(s.read, "verb", verb, "symbol", symbol, "stack", s.show(state.stack)), state
}

func (s bracketSolver) show(stack []string) string {
	if len(stack) == 0 {
		return s.empty
	}
	return strings.Join(stack, s.gap)
}
