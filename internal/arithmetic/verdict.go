package arithmetic

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
)

// unitFactors relate common units, so that "2 hours * 3 = 360" may be minutes.
var unitFactors = []int64{2, 3, 4, 7, 8, 10, 12, 16, 24, 30, 36, 52, 60, 100, 365, 1000, 2000, 3600, 5280, 1000000}

// fault explains why the equality is false, or returns "".
func (e equality) fault() string {
	left, right := e.left.evaluate(), e.right.evaluate()
	if left == nil || right == nil || !e.isClaim() || e.addsUnlikeThings(left, right) {
		return ""
	}
	if remainder, stated := statedRemainder(e.after); stated {
		return e.remainderFault(right, remainder)
	}
	if left.Cmp(right) == 0 || e.isRounded(left, right) || e.changesUnit(left, right) || e.isRunningTotal(left) {
		return ""
	}
	if _, ok := e.right.literal(); ok {
		return fmt.Sprintf("%v is %s, not %v", e.left, show(left), e.right)
	}
	return fmt.Sprintf("%v is %s, but %v is %s", e.left, show(left), e.right, show(right))
}

// isClaim is false where the sign may mean "stands for": "day 2 = 3 + 4", "1/4 = 20 students".
func (e equality) isClaim() bool {
	if only, ok := e.left.literal(); ok && (!e.continues || only.unit != "" || !e.right.has("+", "-", "*", "/", "^")) {
		return false
	}
	if f := e.left.unsigned(); len(f) == 3 && f[1].text == "/" && !f[1].spaced && f[0].kind == number && f[2].kind == number && f[0].value.Cmp(f[2].value) < 0 {
		if only, ok := e.right.literal(); ok && only.decimals == 0 {
			return false
		}
	}
	return true
}

// addsUnlikeThings is true of "2 hours + 30 minutes" and "100 + 20%". Things that come near
// their plain sum, as in "3 cats + 9 dogs = 13 pets", are being counted, and are not unlike.
func (e equality) addsUnlikeThings(left, right *big.Rat) bool {
	plain, _ := left.Float64()
	stated, _ := right.Float64()
	return slices.ContainsFunc([]expression{e.left, e.right}, func(side expression) bool {
		units, percents := map[string]bool{}, map[bool]bool{}
		for _, t := range side {
			if t.unit != "" {
				units[t.unit] = true
			}
			if t.kind == number {
				percents[t.percent] = true
			}
		}
		counted := !slices.ContainsFunc(side, func(t token) bool { return measures[t.unit] }) && !side.has("*", "/") && math.Abs(plain-stated) < plain/4
		return side.has("+", "-") && (len(units) > 1 && !counted || len(percents) > 1)
	})
}

// isRounded allows a result that is rounded either way at its last digit, and the error
// that operands bring if they are rounded too. That may be so of 0.33, but not of 0.25.
func (e equality) isRounded(left, right *big.Rat) bool {
	gap := new(big.Rat).Sub(left, right)
	gap.Abs(gap)
	only, literal := e.right.literal()
	operands := e.left
	if !literal {
		operands = slices.Concat(e.left, e.right)
	}
	if literal && gap.Cmp(new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(only.decimals)), nil))) < 0 {
		return true
	}
	slack := 0.0 // as a share of the value
	for _, t := range operands {
		if digits := strings.TrimRight(t.text, " %"); t.kind == number && (t.decimals >= 2 && !t.percent || t.decimals > 2) && !strings.ContainsAny(digits[len(digits)-1:], "05") {
			value, _ := t.value.Float64()
			slack += math.Pow(10, -float64(t.decimals)) / value
		}
	}
	miss, _ := gap.Float64()
	size, _ := left.Float64()
	if literal && slack > 0 { // The result is rounded on top.
		miss -= math.Pow(10, -float64(only.decimals))
	}
	return operands.has("*", "/", "^") && slack > 0 && miss <= slack*math.Abs(size)
}

// changesUnit covers measures, and the hundredfold of "10/50 * 100 = 20%" and of cents.
func (e equality) changesUnit(left, right *big.Rat) bool {
	both := slices.Concat(e.left, e.right)
	var factors []int64
	switch {
	case slices.ContainsFunc(both, func(t token) bool { return measures[t.unit] }):
		factors = unitFactors
	case slices.ContainsFunc(both, func(t token) bool { return t.percent }), strings.HasPrefix(strings.ToLower(e.after[0].text), "cent"):
		factors = []int64{100}
	}
	return slices.ContainsFunc(factors, func(factor int64) bool {
		f := big.NewRat(factor, 1)
		return slices.ContainsFunc([]*big.Rat{new(big.Rat).Mul(left, f), new(big.Rat).Quo(left, f)}, func(converted *big.Rat) bool {
			return converted.Cmp(right) == 0 || (factor == 100 && e.isRounded(converted, right))
		})
	})
}

// isRunningTotal accepts "3 + 4 = 7 * 2 = 14", where each sign means "gives".
func (e equality) isRunningTotal(left *big.Rat) bool {
	return e.continued && e.right[0].kind == number && e.right[0].value.Cmp(left) == 0
}

func startsRemainder(after []token) bool {
	_, stated := statedRemainder(after)
	return stated
}

// statedRemainder reads "R 2", "remainder 2" or "with a remainder of 2".
func statedRemainder(after []token) (remainder token, stated bool) {
	for _, t := range after[:min(len(after), 6)] {
		switch text := strings.ToLower(t.text); {
		case text == "r" || text == "remainder":
			stated = true
		case t.kind == number:
			return t, stated
		case text != "with" && text != "a" && text != "of" && text != ",":
			return token{}, false
		}
	}
	return token{}, false
}

func (e equality) remainderFault(quotient *big.Rat, remainder token) string {
	d := e.left
	if len(d) != 3 || d[1].text != "/" || d[0].kind != number || d[2].kind != number || !d[0].value.IsInt() || !d[2].value.IsInt() {
		return ""
	}
	wantQuotient, wantRemainder := new(big.Int).QuoRem(d[0].value.Num(), d[2].value.Num(), new(big.Int))
	if total := new(big.Rat).Mul(quotient, d[2].value); total.Add(total, remainder.value).Cmp(d[0].value) == 0 {
		return ""
	}
	return fmt.Sprintf("%v is %v remainder %v, not %v remainder %s", d, wantQuotient, wantRemainder, e.right, remainder.text)
}

func show(value *big.Rat) string {
	const shown = 4
	if decimals, exact := value.FloatPrec(); exact {
		return value.FloatString(decimals)
	}
	return "about " + value.FloatString(shown)
}
