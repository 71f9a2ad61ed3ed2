// Package encode turns traces into the network's input. Training, evaluation
// and serving all go through it.
package encode

import (
	"fmt"
	"math"
	"slices"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/arithmetic"
	"github.com/misstep/misstep/internal/evidence"
)

// MinWindow is the fewest tokens that a window may be set to.
const MinWindow = 32

// Settings say how a network reads.
type Settings struct {
	// Window is a length in tokens, and Vocabulary the number of tokens that have embeddings.
	Window, Vocabulary int
	// Words makes one token of each word, and Evidence then flags each.
	Words, Evidence bool
}

// An Encoder tokenizes traces and cuts them into windows. It is safe for concurrent use.
type Encoder struct {
	Settings
	tokenizer *tokenizer
	lexicon   *lexicon
}

// New takes the text of a tokenizer.json.
func New(tokenizerJSON []byte, settings Settings) (*Encoder, error) {
	tokenizer, err := newTokenizer(tokenizerJSON)
	if err != nil {
		return nil, fmt.Errorf("tokenizer.json: %w", err)
	}
	encoder := &Encoder{settings, tokenizer, &lexicon{tokenizer: tokenizer, known: map[string]int32{}}}
	if size := int(tokenizer.native.VocabSize()); size > settings.Vocabulary {
		encoder.Close()
		return nil, fmt.Errorf("tokenizer.json has %d tokens, but the model embeds only %d", size, settings.Vocabulary)
	}
	return encoder, nil
}

// Close frees the tokenizer.
func (e *Encoder) Close() { _ = e.tokenizer.native.Close() }

// Encode returns windows that score each step once, in order.
func (e *Encoder) Encode(input string, steps []string) ([]Window, error) {
	if e.Words {
		return e.encodeWords(input, steps, nil)
	}
	pieces := func(s string) (text, error) {
		tokens, err := e.tokenizer.tokens(s)
		return text{tokens: append(tokens, e.tokenizer.end)}, err
	}
	question, err := pieces(input)
	if err != nil {
		return nil, err
	}
	cutter := cutter{length: e.Window, start: e.tokenizer.start, question: question}
	for _, step := range steps {
		tokens, err := pieces(evidence.WithoutNumbering(step))
		if err != nil {
			return nil, err
		}
		cutter.add(tokens)
	}
	return cutter.windows, nil
}

func (e *Encoder) encodeWords(input string, steps, slips []string) ([]Window, error) {
	words := evidence.Split(input)
	reader := evidence.NewReader(words)
	question, err := e.lexicon.text(words, evidence.Flags{}, e.Evidence)
	if err != nil {
		return nil, err
	}
	cutter := cutter{length: e.Window, start: e.tokenizer.start, question: question}
	for i, written := range steps {
		step := reader.Look(written)
		tokens, err := e.lexicon.text(step.Words, step.End, e.Evidence)
		if err != nil {
			return nil, err
		}
		var beside []Slip
		if i < len(slips) && slips[i] != "" {
			slip := reader.Look(slips[i])
			wrong, err := e.lexicon.text(slip.Words, slip.End, e.Evidence)
			if err != nil {
				return nil, err
			}
			// A slip in nothing but decoration cannot be seen.
			if blamed := evidence.Differs(slip, step); slices.Contains(blamed, true) {
				beside = []Slip{{Tokens: wrong.tokens, Flags: wrong.flags, Blamed: blamed, Caught: arithmetic.Check(slips[i]) != ""}}
			}
		}
		cutter.add(tokens, beside...)
		cutter.last().Truncated = cutter.last().Truncated || step.Shortened
		reader.Take(step)
	}
	return cutter.windows, nil
}

// EncodeLabelled returns the windows to train on. They stop at the first
// mistake: later steps carry no loss, and no earlier step can see them.
//
// slips may hold, for each step, a wrong one to learn beside it, or "".
// Only an encoder of words uses them.
func (e *Encoder) EncodeLabelled(trace data.Trace, slips ...string) (windows []Window, err error) {
	steps := trace.Steps[:trace.JudgedSteps()]
	if e.Words {
		windows, err = e.encodeWords(trace.Input, steps, slips)
	} else {
		windows, err = e.Encode(trace.Input, steps)
	}
	if err != nil {
		return nil, err
	}
	slipCount := 0
	for i := range windows {
		for _, step := range steps[:windows[i].Scored] {
			windows[i].Caught = append(windows[i].Caught, arithmetic.Check(step) != "")
		}
		steps, slipCount = steps[windows[i].Scored:], slipCount+len(windows[i].Slips)
	}
	for i := range windows { // A trace has one first mistake at most.
		windows[i].Boost = float32(math.Log(float64(max(1, slipCount))))
	}
	windows[len(windows)-1].EndsInMistake = trace.Mistake != data.NoMistake
	return windows, nil
}
