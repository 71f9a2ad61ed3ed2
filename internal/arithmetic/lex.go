package arithmetic

import (
	"math/big"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind int

const (
	// A stop ends a clause: punctuation, a line break, or either end of the text.
	stop kind = iota
	number
	operator
	opening
	closing
	equals
	word
	// unknown is any other symbol. An expression that touches one is not judged.
	unknown
)

// maxDigits keeps exact arithmetic quick. A longer number is unknown.
const maxDigits = 60

type token struct {
	kind kind
	text string
	// spaced says that white space comes before the token.
	spaced bool

	// These describe a number.
	value    *big.Rat
	decimals int
	percent  bool
	// unit is the words after a number or a bracket, once foldUnits has removed them.
	unit string
}

func (t token) isMath() bool {
	return t.kind == number || t.kind == operator || t.kind == opening || t.kind == closing
}

var (
	// A braced part is a number, or may hold one more level of braces.
	latexFraction = regexp.MustCompile(`\\[dt]?frac\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*\{((?:[^{}]|\{[^{}]*\})*)\}`)
	latexWrapper  = regexp.MustCompile(`\\(?:text|textbf|mathrm|mathbf|boxed)\s*\{([^{}]*)\}`)
	latexPower    = regexp.MustCompile(`\^\{([^{}]*)\}`)
	// bold is Markdown's. Between two operands, ** is a power, and is left to be refused.
	bold = regexp.MustCompile(`(^|\s)\*\*(\S[^*]*)\*\*`)
	// calculatorNote is GSM8K's <<48/2=24>>, which repeats the equality around it.
	calculatorNote = regexp.MustCompile(`<<[^<>]*>>`)

	symbols = strings.NewReplacer(
		`\times`, "*", `\cdots`, "…", `\cdot`, "*", `\div`, "/", `\left`, "", `\right`, "", `\$`, "$", `\%`, "%", `{,}`, ",", `\!`, "",
		`\(`, " ", `\)`, " ", `\[`, "\n", `\]`, "\n", `\\`, "\n", `&=`, "=", `\,`, " ", `\ `, " ", "$$", "\n",
		"×", "*", "·", "*", "÷", "/", "−", "-", "–", "-")

	numeral = regexp.MustCompile(`^((?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?|\.\d+)( ?%)?`)
)

func plainText(text string) string {
	text = calculatorNote.ReplaceAllString(text, "")
	text = bold.ReplaceAllString(text, "$1$2")
	text = latexWrapper.ReplaceAllString(symbols.Replace(text), " $1")
	text = latexPower.ReplaceAllString(text, "^($1)")
	for range 2 {
		text = latexFraction.ReplaceAllString(text, "(($1)/($2))")
	}
	return text
}

// lex returns the text's tokens, between two stops.
func lex(text string) []token {
	tokens := []token{{kind: stop}}
	spaced := true
	for rest := plainText(text); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r != '\n' && unicode.IsSpace(r):
			spaced = true
		case unicode.Is(unicode.Sc, r): // A currency sign, or LaTeX's $.
		default:
			next := scan(rest)
			next.spaced, spaced, size = spaced, r == '\n', len(next.text)
			tokens = append(tokens, next)
		}
		rest = rest[size:]
	}
	tokens = append(tokens, token{kind: stop, spaced: true})
	for i := 1; i < len(tokens)-1; i++ {
		// The letter x multiplies only between operands, and spaced alike on both sides: not in "2x (3)".
		before, t, after := tokens[i-1].kind, tokens[i], tokens[i+1]
		if strings.EqualFold(t.text, "x") && (before == number || before == closing || t.spaced && followsQuantity(tokens[:i])) &&
			((after.kind == number && t.spaced == after.spaced) || (after.kind == opening && t.spaced && after.spaced)) {
			tokens[i].kind, tokens[i].text = operator, "*"
		}
	}
	return tokens
}

func scan(text string) token {
	r, size := utf8.DecodeRuneInString(text)
	if r == '.' || (r >= '0' && r <= '9') {
		if match := numeral.FindStringSubmatch(text); match != nil {
			return newNumber(match[0], strings.ReplaceAll(match[1], ",", ""), match[2] != "")
		}
	}
	if unicode.IsLetter(r) {
		rest := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '\'' || r == '’' })
		return token{kind: word, text: text[:len(text)-len(rest)]}
	}
	t := token{kind: unknown, text: text[:size]}
	following, _ := utf8.DecodeRuneInString(text[size:])
	switch r {
	case '+', '-', '*', '/', '^':
		t.kind = operator
	case '(', '[':
		t.kind = opening
	case ')', ']':
		t.kind = closing
	case '=':
		t.kind = equals
	case '\n':
		t.kind = stop
	case '.', ',', ':', ';', '"':
		if !unicode.IsDigit(following) && following != '.' { // not 3:30, 1,5 or 0.33...
			t.kind = stop
		}
	}
	return t
}

func newNumber(text, digits string, percent bool) token {
	if len(digits) > maxDigits {
		return token{kind: unknown, text: text}
	}
	value, _ := new(big.Rat).SetString(digits)
	_, fraction, _ := strings.Cut(digits, ".")
	t := token{kind: number, text: text, value: value, decimals: len(fraction), percent: percent}
	if percent {
		t.value.Quo(value, big.NewRat(100, 1))
		t.decimals += 2
	}
	return t
}
