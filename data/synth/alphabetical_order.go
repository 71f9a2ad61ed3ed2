package synth

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A tie is words whose order is still open. They agree in their first depth letters.
type tie struct {
	words []string
	depth int
	// rank is the place in the alphabet of the letter that brought them together.
	rank int
}

// A sortSolver sorts words a letter at a time: one step lists the letters of a tie, and the next splits it.
type sortSolver struct {
	first, later, letter, split, whole, answer string
	quote, open, close, tied, before           string
	// Ties show their rank down to these depths, in a split and in the whole list.
	rankedTo, wholeRankedTo int
}

type sortState struct {
	ties []tie
	// passed ties were left open by mistake.
	passed int
	// ranks holds what the last step gave each word of ties[at], if it listed letters.
	ranks map[string]int
	at    int
}

func poseAlphabeticalOrder(random *rand.Rand) Problem {
	words := clashingWords(random, mostly(random, 0.85, between(random, 4, 12), between(random, 13, 20)))
	s := sortSolver{
		first:  pick(random, "I should start with the first letter of the words in the list. The first letter: {letters}.", "I begin by looking at the first letter of each word. The first letter: {letters}."),
		later:  pick(random, "Now let's sort this subpart {tie} by their {nth} letters. The {nth} letter: {letters}.", "Now sort the subpart {tie} by looking at the {nth} letters. The {nth} letter: {letters}."),
		letter: `{word}: "{letter}" ({rank})`, split: "We now have: {ties}", whole: " for the subpart. Hence, we have {ties}.",
		answer: pick(random, "I have sorted all the words. The answer is ", "All the words are now sorted. The answer is "),
		quote:  `"`, open: "[", close: "]", tied: " ? ", before: " < ", rankedTo: len(ordinals), wholeRankedTo: mostly(random, 0.9, 0, 1),
	}
	if chance(random, 0.35) {
		s.first = pick(random, s.first, "First letters: {letters}.", "Take each word's first letter: {letters}.")
		s.later = pick(random, s.later, "To break the tie in {tie}, compare {nth} letters: {letters}.", "Next, {tie}. Their {nth} letters are {letters}.")
		s.letter = pick(random, s.letter, "{word} -> {letter}", "{word} ({letter})", "{word}: {letter}={rank}")
		s.split, s.whole = pick(random, s.split, "This gives {ties}", "Ordered: {ties}"), pick(random, s.whole, ". The whole list is now {ties}.", ", so overall {ties}.")
		s.answer = pick(random, s.answer, "No ties remain, so the answer is ", "So the answer is ")
		brackets := pick(random, "[]", "()", "{}")
		s.quote, s.open, s.close = pick(random, `"`, "", "'"), brackets[:1], brackets[1:]
		s.tied, s.before = pick(random, " ? ", ", ", " / "), pick(random, " < ", " < ", ", ")
		if !strings.Contains(s.letter, "{rank}") || chance(random, 0.3) {
			s.rankedTo, s.wholeRankedTo = 0, 0
		}
	}
	question := mostly(random, 0.7, "", "Sort these words alphabetically: ", "Put the list in dictionary order. List: ") + strings.Join(words, " ")
	return unfold(random, question, sortState{ties: []tie{{words: words}}}, s.write)
}

// clashingWords share their starts more often than chance would have it, so that ties last.
func clashingWords(random *rand.Rand, count int) []string {
	words := someWords(random, count)
	for range between(random, 0, 3) {
		i, other := random.IntN(count), pick(random, words...)
		word := other[:min(len(other)-1, between(random, 1, 3))] + words[i][1:]
		if !slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, word) || strings.HasPrefix(word, w) }) {
			words[i] = word
		}
	}
	return words
}

func (s sortSolver) write(state sortState, t turn) (string, sortState) {
	if state.ranks != nil {
		return s.splitTie(state, t)
	}
	next := func() int {
		return state.passed + slices.IndexFunc(append(slices.Clone(state.ties[state.passed:]), tie{words: things}), func(t tie) bool { return len(t.words) > 1 })
	}
	// Models move on when a tie has survived its first split, and seldom else.
	if at := next(); at < len(state.ties) && state.ties[at].depth > 1 && t.slipKind(3, 2) == 0 {
		state.passed, t.slip = at+1, nil
	}
	if state.at = next(); state.at < len(state.ties) {
		return s.listLetters(state, t)
	}
	var words []string
	for _, tie := range state.ties {
		words = append(words, tie.words...)
	}
	if t.slip != nil {
		words = garbled(t.slip, words)
	}
	return s.answer + strings.Join(words, " "), state
}

func (s sortSolver) listLetters(state sortState, t turn) (string, sortState) {
	open := state.ties[state.at]
	kind, victim := t.slipKind(8, 1, 6*(1-min(1, open.depth))), ""
	if kind != noSlip {
		victim = pick(t.slip, open.words...)
	}
	state.ranks = map[string]int{}
	letters := each(open.words, func(_ int, word string) string {
		// After a mistake, a word may have run out of letters.
		at := func(place int) byte { return word[min(max(place, 0), len(word)-1)] }
		letter := at(open.depth)
		if word == victim && kind == 0 {
			letter = mostly(t.slip, 0.6, at(open.depth+1), at(open.depth-1), at(open.depth+2), pick(t.slip, open.words...)[min(open.depth, 2)])
		}
		if state.ranks[word] = int(letter-'a') + 1; word == victim && kind == 1 && strings.Contains(s.letter, "{rank}") {
			state.ranks[word] = 1 + (state.ranks[word]+pick(t.slip, 0, 1, 24))%26
		}
		return fill(s.letter, "word", s.quote+word+s.quote, "letter", string(letter), "rank", strconv.Itoa(state.ranks[word]))
	})
	template := s.later
	if open.depth == 0 {
		template = s.first
	}
	return fill(template, "tie", s.show([]tie{open}, 0), "nth", ordinals[open.depth], "letters", strings.Join(letters, ". ")), state
}

func (s sortSolver) splitTie(state sortState, t turn) (string, sortState) {
	open := state.ties[state.at]
	words := mostly(t.wording, 0.5, open.words, shuffled(t.wording, open.words))
	var parts []tie
	for _, word := range slices.SortedStableFunc(slices.Values(words), func(a, b string) int { return cmp.Compare(state.ranks[a], state.ranks[b]) }) {
		// Words that a mistake has made inseparable are parted in the end.
		if len(parts) == 0 || parts[len(parts)-1].rank != state.ranks[word] || open.depth == len(ordinals)-1 {
			parts = append(parts, tie{depth: open.depth + 1, rank: state.ranks[word]})
		}
		parts[len(parts)-1].words = append(parts[len(parts)-1].words, word)
	}
	showsWhole := open.depth > 0 && (!slices.ContainsFunc(parts, func(t tie) bool { return len(t.words) > 1 }) || chance(t.wording, 0.75))
	inWhole := showsWhole && t.slipKind(1, 1) == 0
	if t.slip != nil && !inWhole {
		parts = botched(t.slip, parts)
	}
	ties := slices.Concat(state.ties[:state.at], parts, state.ties[state.at+1:])
	if inWhole && chance(t.slip, 0.3) { // Copies the list as it was, or turns the new part round.
		unsorted := slices.Clone(parts)
		slices.Reverse(unsorted)
		if len(parts) > 1 && chance(t.slip, 0.4) {
			unsorted = []tie{open}
		}
		ties = slices.Concat(state.ties[:state.at], unsorted, state.ties[state.at+1:])
	} else if inWhole {
		ties = botched(t.slip, ties)
	}
	text := fill(s.split, "ties", s.show(parts, s.rankedTo))
	switch {
	case showsWhole:
		text += fill(s.whole, "ties", s.show(ties, s.wholeRankedTo))
	case open.depth > 0 && strings.Contains(s.whole, "subpart"):
		text += " for the subpart."
	default:
		text += "."
	}
	return text, sortState{ties: ties, passed: min(state.passed, len(ties))}
}

// botched puts a word in the wrong tie, or in two, or in none, or puts ties out of order.
func botched(random *rand.Rand, ties []tie) []tie {
	ties = slices.Clone(ties)
	from := random.IntN(len(ties))
	to := mostly(random, 0.6, min(max(from+pick(random, -1, 1), 0), len(ties)-1), random.IntN(len(ties)))
	word := pick(random, ties[from].words...)
	without := slices.DeleteFunc(slices.Clone(ties[from].words), func(w string) bool { return w == word })
	switch kind := weighted(random, 4, 3, 3, 3, 2); {
	case kind == 0 && from != to:
		ties[from].words, ties[to].words = without, append(slices.Clone(ties[to].words), word)
	case kind == 1 && from != to:
		ties[to].words = append(slices.Clone(ties[to].words), word)
	case kind == 3 && from != to:
		ties[from].words, ties[to].words = ties[to].words, ties[from].words
	case len(without) > 0 && (kind >= 3 || len(ties) == 1):
		ties[from].words = without
		ties = slices.Insert(ties, from, tie{[]string{word}, ties[from].depth, max(1, ties[from].rank-1)})
	case len(ties) > 1:
		ties[from].words = without
	}
	return slices.DeleteFunc(ties, func(t tie) bool { return len(t.words) == 0 })
}

func (s sortSolver) show(ties []tie, rankedTo int) string {
	return strings.Join(each(ties, func(_ int, t tie) string {
		text := s.quote + strings.Join(t.words, s.quote+s.tied+s.quote) + s.quote
		if len(t.words) > 1 {
			text = s.open + text + s.close
		}
		if t.depth > 0 && t.depth <= rankedTo {
			text = "(" + strconv.Itoa(t.rank) + ") " + text
		}
		return text
	}), s.before)
}
