package data

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var (
	answerPhrase = regexp.MustCompile(`(?is)^.*\bthe answer is\b:?(.*)`)
	plainNumber  = regexp.MustCompile(`^-?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?$`)
)

// StatesAnswer reports whether a step says "the answer is", which ends a trace.
func StatesAnswer(step string) bool { return answerPhrase.MatchString(step) }

// FindAnswer returns what follows the steps' last "the answer is", or "".
func FindAnswer(steps []string) string {
	for _, step := range slices.Backward(steps) {
		if match := answerPhrase.FindStringSubmatch(step); match != nil {
			return trimAnswer(match[1])
		}
	}
	return ""
}

// SameAnswer compares two answers, apart from case, spacing, a full stop,
// Markdown emphasis, a dollar sign and the way that a number is written.
func SameAnswer(a, b string) bool {
	return normalAnswer(a) == normalAnswer(b)
}

func trimAnswer(answer string) string {
	return strings.TrimLeft(strings.TrimRight(answer, ".* \t\r\n"), "* \t\r\n")
}

func normalAnswer(answer string) string {
	answer = strings.ToLower(strings.Join(strings.Fields(trimAnswer(answer)), " "))
	if digits := strings.TrimPrefix(answer, "$"); plainNumber.MatchString(digits) {
		if number, ok := new(big.Rat).SetString(strings.ReplaceAll(digits, ",", "")); ok {
			return number.RatString()
		}
	}
	return answer
}
