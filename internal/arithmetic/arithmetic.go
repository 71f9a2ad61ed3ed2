// Package arithmetic finds the equalities in free text, and evaluates them exactly.
//
// It is built to stay silent: an equality is false only if both of its sides are
// plainly whole, and no usual reading (rounding, a change of unit, a running total) makes it true.
package arithmetic

import (
	"math/big"
	"slices"
	"strings"
)

// maxTokens is the length of the longest equality that is judged.
const maxTokens = 500

// Check explains the text's first false equality, as in "17 × 24 is 408, not 398". It returns "" if it finds none.
func Check(text string) string {
	if !strings.Contains(text, "=") {
		return ""
	}
	if fault := checkProse(text); fault != "" {
		return fault
	}
	// A calculator note has no words to misread, so it can be judged where the prose around it cannot.
	for _, note := range calculatorNote.FindAllString(text, -1) {
		if fault := checkProse(strings.Trim(note, "<>")); fault != "" {
			return fault
		}
	}
	return ""
}

func checkProse(text string) string {
	tokens := lex(text)
	if slices.ContainsFunc(tokens, func(t token) bool { return t.kind == word && doubtWords[strings.ToLower(t.text)] }) {
		return ""
	}
	tokens = foldUnits(tokens)
	for i, t := range tokens {
		if t.kind != equals {
			continue
		}
		if e, ok := equalityAt(tokens, i); ok {
			if reason := e.fault(); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// Evaluate returns the exact value of an expression such as "3*(2+.5)", or nil if it has none.
func Evaluate(text string) *big.Rat {
	tokens := lex(text)
	if len(tokens) > maxTokens {
		return nil
	}
	return expression(tokens[1 : len(tokens)-1]).evaluate()
}

type equality struct {
	left, right expression
	// continues says that the left side is the right of an earlier equality, and continued the reverse.
	continues, continued bool
	// after is the tokens that follow the right side.
	after []token
}

// equalityAt takes the symbols on either side of an equals sign, if nothing around them could be part of them.
func equalityAt(tokens []token, at int) (equality, bool) {
	start, end := at, at+1
	for tokens[start-1].isMath() {
		start--
	}
	for tokens[end].isMath() {
		end++
	}
	if end-start > maxTokens {
		return equality{}, false
	}
	// Brackets of the sentence, as in "(so 3 + 4 = 7)" and "= 7 (in all)", are not the expression's.
	for tokens[start].kind == opening && tokens[start-1].kind != equals && depth(tokens[start:at]) > 0 {
		start++
	}
	for end > at+1 && tokens[end].kind != equals && (tokens[end-1].kind == opening && tokens[end-1].spaced || tokens[end-1].kind == closing && depth(tokens[at+1:end]) < 0) {
		end--
	}
	e := equality{
		left: tokens[start:at], right: tokens[at+1 : end], after: tokens[end:],
		continues: tokens[start-1].kind == equals, continued: tokens[end].kind == equals,
	}
	return e, len(e.left) > 0 && len(e.right) > 0 && startsCleanly(tokens[:start], e.left) && e.endsCleanly()
}

func depth(tokens []token) (open int) {
	for _, t := range tokens {
		switch t.kind {
		case opening:
			open++
		case closing:
			open--
		}
	}
	return open
}

func startsCleanly(earlier []token, left expression) bool {
	before := earlier[len(earlier)-1]
	if before.kind == equals {
		return true
	}
	// A leading minus may be a bullet, or subtract from the words before it.
	if left[0].text == "-" && (len(left) < 2 || left[1].spaced || (before.kind == word && !clauseWords[strings.ToLower(before.text)])) {
		return false
	}
	if before.kind == word && leadIns[before.text][strings.ToLower(earlier[len(earlier)-2].text)] {
		return left[0].spaced
	}
	return before.kind == opening || (left[0].spaced && before.kind != unknown && !before.bindsToMath() && !strings.EqualFold(before.text, "if"))
}

func (e equality) endsCleanly() bool {
	if next := e.after[0]; next.kind == word {
		return next.spaced && (!next.bindsToMath() || startsRemainder(e.after) || e.endsInProse())
	}
	return e.after[0].kind != unknown
}
