package arithmetic_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/misstep/misstep/internal/arithmetic"
)

func TestFalseEqualitiesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"So 17 * 24 = 398.":                           "17 × 24 is 408, not 398",
		"She pays $1,500 x 3 = $4,000 in all":         "1,500 × 3 is 4500, not 4,000",
		"A = (2 - -3 * 4) = (2 - 12) = -10":           "(2 - -3 × 4) is 14, but (2 - 12) is -10",
		"1 + 2 + 3 = 3 + 3 = 7":                       "3 + 3 is 6, not 7",
		"That is 15% * 80 = 14 (a lot)":               "15% × 80 is 12, not 14",
		"0.1 + 0.2 = 0.4":                             "0.1 + 0.2 is 0.3, not 0.4",
		"10 / 3 = 3.5":                                "10 / 3 is about 3.3333, not 3.5",
		"1/2 + 1/3 = 2/5":                             "1 / 2 + 1 / 3 is about 0.8333, but 2 / 5 is 0.4",
		"1 1/2 * 4 = 5":                               "1 1 / 2 × 4 is 6, not 5",
		`\( \frac{3}{4} \times 8 = \boxed{7} \)`:      "((3) / (4)) × 8 is 6, not 7",
		`$2^{10} = 1000$`:                             "2^(10) is 1024, not 1000",
		"a total of 3 x 5 = 16 times":                 "3 × 5 is 15, not 16",
		"so 60 ml x 8 laps = 500 ml of water":         "60 × 8 is 480, not 500",
		"it is 15 + 2(10) = 30 feet":                  "15 + 2(10) is 35, not 30",
		"4 * 12 = $50 more to pay":                    "4 × 12 is 48, not 50",
		"half of it is <<9*4=38>>38":                  "9 × 4 is 36, not 38",
		"3 cats + 9 dogs + 7 fish = 18 pets":          "3 + 9 + 7 is 19, not 18",
		"she earns $10/hour x 20 hours = $220":        "10 × 20 is 200, not 220",
		"it is worth 100% - 30% = 60% of its value":   "100% - 30% is 0.7, not 60%",
		"it increases by 15 * 5 = 70 degrees":         "15 × 5 is 75, not 70",
		"they ride 15 + 12 = 28 times in a week":      "15 + 12 is 27, not 28",
		"$12.75 * 48 = $608":                          "12.75 × 48 is 612, not 608",
		"19.99 * 50 = 990":                            "19.99 × 50 is 999.5, not 990",
		"36 chairs * 10 = 3600 chairs":                "36 × 10 is 360, not 3600",
		"3 pens + 4 pens = 8 pens":                    "3 + 4 is 7, not 8",
		"$12/hour * 5 hours = **$65**":                "12 × 5 is 60, not 65",
		"(so 9 ÷ 3 − 1 = 3)":                          "9 / 3 - 1 is 2, not 3",
		"17 / 5 = 3 with a remainder of 1":            "17 / 5 is 3 remainder 2, not 3 remainder 1",
		"48/2 = <<48/2=24>>25 clips":                  "48 / 2 is 24, not 25",
		"1 + 1 = 2\n010 + 1 = 9":                      "010 + 1 is 11, not 9",
		"99999999999999999 + 1 = 100000000000000001.": "99999999999999999 + 1 is 100000000000000000, not 100000000000000001",
	} {
		require.Equal(t, want, arithmetic.Check(text), text)
	}
}

func TestSilence(t *testing.T) {
	for reason, texts := range map[string][]string{
		"true":        {"0.1 + 0.2 = 0.3", "-2^2 = -4", "2 + 3 * 4 = 14", "17 / 5 = 3 R 2", "[1 + 2] * 3 = 9"},
		"rounded":     {"10 / 3 = 3.33", "2 / 3 = 0.66", "10 / 3 = 4 buses", "0.33 * 900 = 300", "1 / 3 = 0.33...", "1/3 = 33.3%", "2/3 * 100 = 66.67%"},
		"units":       {"2 hours * 3 = 360 minutes", "2 hours + 30 minutes = 150 minutes", "3 * 4 = 1 dozen", "4 * 0.25 = 100 cents", "500 * 4 = 2k", "100 + 20% = 120", "1 foot + 100 inches = 112 inches", "1 car + 2 bikes + 1 trike = 11 wheels"},
		"not whole":   {"2x + 3 = 7", "x - 3 + 1 = 7", "half of 10 + 2 = 7", "sqrt(9) + 1 = 4", "3! + 1 = 7", "2 + 2 = 2 * n", "the rest - 3 + 1 = 7", "- 3 + 4 = 7", "2 + 2 = 2²", "5 + 7 = 2 more than 10", "5 + 5 = 1/2 of them", "20 pens x + 1 = 7", "5 + 5 = 50% of them", "divided by 2 + 1 = 6"},
		"not a claim": {"Day 2 = 3 + 4", "1/4 = 20 students", "1 = 60", "Is 2 + 2 = 5?", "2 + 2 = 5 is false", "2 + 2 != 5", "2 + 2 <= 5", "if 2 + 2 = 5 then"},
		"other rules": {"9 + 5 = 2 (mod 12)", "3:30 + 1 = 4:30", "1,5 + 1 = 2,5", "3 + 4 = 7 * 2 = 14", "6 / 1 / 2 = 12", "6 / 2(3) = 1", "2 ** 3 = 8"},
		"no value":    {"1 / 0 = 5", "9^9^9^9 = 1", "1 + = = 5 +", "=", strings.Repeat("(", 1e5) + "1 + 1 = 3"},
	} {
		for _, text := range texts {
			require.Empty(t, arithmetic.Check(text), "%s: %.60s", reason, text)
		}
	}
}

// drawExpression writes an expression whose value Go's own integers work out.
func drawExpression(t *rapid.T, depth int) (string, int) {
	if depth == 0 {
		n := rapid.IntRange(-20, 20).Draw(t, "number")
		return fmt.Sprint(n), n
	}
	a, x := drawExpression(t, depth-1)
	b, y := drawExpression(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	c, z := drawExpression(t, 0)
	form := rapid.IntRange(0, 2).Draw(t, "form")
	return fmt.Sprintf([]string{"(%s + %s * %s)", "(%s - %s - %s)", "(%s * %s - %s)"}[form], a, b, c), []int{x + y*z, x - y - z, x*y - z}[form]
}

func TestAgreesWithIntegerArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, value := drawExpression(t, rapid.IntRange(1, 3).Draw(t, "depth"))
		slip := rapid.IntRange(-2, 2).Draw(t, "slip")
		reason := arithmetic.Check(fmt.Sprintf("Then B = %s = %d.", text, value+slip))
		if slip == 0 {
			require.Empty(t, reason)
		} else {
			require.Contains(t, reason, fmt.Sprintf(" is %d, not %d", value, value+slip))
		}
	})
}

func FuzzCheck(f *testing.F) {
	f.Add(`so 1 1/2 pens * \frac{3}{4} = 5% (R 2) = -2^3`)
	f.Add("17 / 5 = 3 R 1")
	f.Fuzz(func(t *testing.T, text string) {
		if reason := arithmetic.Check(text); reason != "" {
			require.Contains(t, text, "=")
			require.Contains(t, reason, " is ")
		}
	})
}
