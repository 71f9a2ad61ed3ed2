package arithmetic

import (
	"math/big"
	"slices"
	"strings"
)

// maxPowerBits is the size of the largest power that is worked out.
const maxPowerBits = 2048

// An expression is a run of numbers, operators and brackets.
type expression []token

// evaluate returns nil unless the whole expression has one clear value.
func (e expression) evaluate() *big.Rat {
	p := &parser{rest: e}
	if value := p.sum(); !p.failed && len(p.rest) == 0 {
		return value
	}
	return nil
}

func (e expression) has(operators ...string) bool {
	return slices.ContainsFunc(e.unsigned(), func(t token) bool { return t.kind == operator && slices.Contains(operators, t.text) })
}

// literal returns the number, if the expression is only that, with any sign and brackets.
func (e expression) literal() (token, bool) {
	if e = e.unsigned(); len(e) == 1 && e[0].kind == number {
		return e[0], true
	}
	return token{}, false
}

// unsigned drops the brackets and a leading minus.
func (e expression) unsigned() expression {
	e = slices.DeleteFunc(slices.Clone(e), func(t token) bool { return t.kind == opening || t.kind == closing })
	if len(e) > 0 && e[0].text == "-" {
		return e[1:]
	}
	return e
}

func (e expression) String() string {
	var out strings.Builder
	for i, t := range e {
		binary := t.kind == operator && i > 0 && (e[i-1].kind == number || e[i-1].kind == closing)
		switch {
		case binary && t.text != "^":
			out.WriteString(" " + strings.Replace(t.text, "*", "×", 1) + " ")
		case t.kind == number && i > 0 && e[i-1].kind == number:
			out.WriteString(" " + t.text)
		default:
			out.WriteString(t.text)
		}
	}
	return out.String()
}

// A parser evaluates as it descends. After a failure its values mean nothing.
type parser struct {
	rest   []token
	failed bool
}

func (p *parser) take(text string) bool {
	if len(p.rest) == 0 || p.rest[0].text != text {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) takeKind(k kind) bool {
	return len(p.rest) > 0 && p.rest[0].kind == k && p.take(p.rest[0].text)
}

func (p *parser) fail() *big.Rat {
	p.failed, p.rest = true, nil
	return new(big.Rat)
}

func (p *parser) sum() *big.Rat {
	for value := p.product(); ; {
		switch {
		case p.take("+"):
			value.Add(value, p.product())
		case p.take("-"):
			value.Sub(value, p.product())
		default:
			return value
		}
	}
}

func (p *parser) product() *big.Rat {
	for value := p.signed(); ; {
		switch {
		case p.take("*"):
			value.Mul(value, p.signed())
		case len(p.rest) > 0 && p.rest[0].kind == opening && !p.rest[0].spaced: // 2(3 + 4)
			value.Mul(value, p.signed())
		case p.take("/"):
			divisor := p.signed()
			// Writers of "6 / 1/2" and of "6 / 2(3)" disagree on what they mean.
			if divisor.Sign() == 0 || (len(p.rest) > 0 && (p.rest[0].text == "/" || p.rest[0].kind == opening)) {
				return p.fail()
			}
			value.Quo(value, divisor)
		default:
			return value
		}
	}
}

func (p *parser) signed() *big.Rat {
	if p.take("-") {
		value := p.signed()
		return value.Neg(value)
	}
	base := p.operand()
	if !p.take("^") {
		return base
	}
	exponent := p.signed()
	bits := max(base.Num().BitLen(), base.Denom().BitLen())
	if !exponent.IsInt() || exponent.Sign() <= 0 || exponent.Cmp(big.NewRat(int64(maxPowerBits/bits), 1)) > 0 {
		return p.fail()
	}
	raise := func(n *big.Int) *big.Int { return new(big.Int).Exp(n, exponent.Num(), nil) }
	return base.SetFrac(raise(base.Num()), raise(base.Denom()))
}

func (p *parser) operand() *big.Rat {
	if p.takeKind(opening) {
		if value := p.sum(); p.takeKind(closing) {
			return value
		}
		return p.fail()
	}
	if len(p.rest) == 0 || p.rest[0].kind != number {
		return p.fail()
	}
	value := new(big.Rat).Set(p.rest[0].value)
	p.rest = p.rest[1:]
	// A mixed number, such as 1 1/2.
	if r := p.rest; len(r) >= 3 && r[0].kind == number && r[1].text == "/" && !r[1].spaced && r[2].kind == number &&
		value.IsInt() && r[0].value.Cmp(r[2].value) < 0 {
		value.Add(value, new(big.Rat).Quo(r[0].value, r[2].value))
		p.rest = r[3:]
	}
	return value
}
