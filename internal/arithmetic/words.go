package arithmetic

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxUnitWords is as long as "miles per working day".
const maxUnitWords = 4

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}

var (
	// mathWords can be part of an expression, so the symbols beside one may not be the whole of it.
	mathWords = wordSet(`of plus minus times by over than from less more twice half double triple squared cubed root negative
		sqrt log ln exp sin cos tan abs max min floor ceil round gcd lcm pi choose percent point
		dozen dozens hundred hundreds thousand thousands million millions billion billions halves thirds quarters tenths`)
	// linkWords are the mathWords that, after a result, mostly go on with the sentence.
	linkWords = wordSet(`of from more less times by over`)
	// leadIns make the mathWord after them plain prose: "a total of 3 + 4", but not "half of 3 + 4".
	leadIns = map[string]map[string]bool{
		"of": wordSet(`total sum cost price profit loss amount distance weight length height area volume speed pace rate salary income discount`),
		"by": wordSet(`increase increases increased decrease decreases decreased reduced grows grew rises rose drops dropped wins won up down`),
	}
	// measures, without a final s, are units that convert into each other. Other units are things that are counted.
	measures = wordSet(`second sec minute min hour hr day week month year inche inch foot feet ft yard mile mm cm meter metre km kilometer centimeter
		ounce oz pound lb ton gram kg kilogram ml liter litre cup pint quart gallon teaspoon tablespoon cent penny pennie nickel dime quarter dollar pair`)
	// clauseWords start a new thought, so they are no unit.
	clauseWords = wordSet(`and or so is are was were be then which that because since but thus therefore hence if when while to with`)
	// doubtWords show that a step tests an equality rather than claims it, or uses other rules.
	doubtWords = wordSet(`false untrue incorrect wrong mistake error contradiction contradicts impossible whether suppose
		true check try mod modulo binary hexadecimal octal rounded rounding approximately roughly`)
)

// bindsToMath is true of the words above, and of single letters, which are variables.
func (t token) bindsToMath() bool {
	return t.kind == word && (mathWords[strings.ToLower(t.text)] || utf8.RuneCountInString(t.text) == 1)
}

func (t token) canBeUnit() bool {
	return t.kind == word && !t.bindsToMath() && !clauseWords[strings.ToLower(t.text)]
}

// foldUnits turns "3 pens + 4 pens =" into "3 + 4 =", and notes the units on their numbers.
func foldUnits(tokens []token) []token {
	var folded []token
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		if t.kind == number || t.kind == closing {
			if end := unitEnd(tokens, i+1); end > i+1 && (tokens[end].kind == operator || tokens[end].kind == equals) {
				t.unit, i = strings.TrimSuffix(strings.ToLower(tokens[i+1].text), "s"), end-1
			}
		}
		folded = append(folded, t)
	}
	return folded
}

// unitEnd returns the place after a unit such as "miles", "miles/hour" or "/hour" that starts at i.
func unitEnd(tokens []token, i int) int {
	for range maxUnitWords {
		switch {
		case tokens[i].canBeUnit() && tokens[i].spaced:
			i++
		case tokens[i].text == "/" && !tokens[i].spaced && tokens[i+1].canBeUnit():
			i += 2
		}
	}
	return i
}

// endsInProse tells "= 12 more to pay" from "= 2 more than 10", and "= 9 of them" from "= 1/2 of them".
// A percentage of something is whole only if the other side is in percentages too.
func (e equality) endsInProse() bool {
	only, literal := e.right.literal()
	whole := only.decimals == 0 || only.percent && e.left[0].percent && !e.left.has("*", "/")
	return literal && whole && linkWords[strings.ToLower(e.after[0].text)] && !slices.ContainsFunc(e.after[1:min(len(e.after), maxUnitWords)], token.isMath)
}

// followsQuantity reports whether the tokens end in a number and its unit, as "60 ml" and "5 miles/hour" do.
func followsQuantity(tokens []token) bool {
	for at, t := range slices.Backward(tokens) {
		if inUnit := t.canBeUnit() || t.text == "/" && !t.spaced; !inUnit || len(tokens)-at > maxUnitWords {
			return t.kind == number && tokens[len(tokens)-1].kind == word
		}
	}
	return false
}
