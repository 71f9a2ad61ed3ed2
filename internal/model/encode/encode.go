// Package encode turns traces into the network's input. Training, evaluation
// and serving all go through it.
package encode

import (
	"fmt"
	"regexp"

	"github.com/misstep/misstep/data"
)

// MinWindow is the fewest tokens that a window may be set to.
const MinWindow = 32

// An Encoder tokenizes traces and cuts them into windows. It is safe for concurrent use.
type Encoder struct {
	tokenizer *tokenizer
	window    int
}

// New takes the text of a tokenizer.json, a window's length in tokens, and the
// number of tokens that the network has embeddings for.
func New(tokenizerJSON []byte, window, vocabulary int) (*Encoder, error) {
	tokenizer, err := newTokenizer(tokenizerJSON)
	if err != nil {
		return nil, fmt.Errorf("tokenizer.json: %w", err)
	}
	encoder := &Encoder{tokenizer: tokenizer, window: window}
	if size := int(tokenizer.native.VocabSize()); size > vocabulary {
		encoder.Close()
		return nil, fmt.Errorf("tokenizer.json has %d tokens, but the model embeds only %d", size, vocabulary)
	}
	return encoder, nil
}

// Close frees the tokenizer.
func (e *Encoder) Close() { _ = e.tokenizer.native.Close() }

// stepPrefix is numbering such as "Step 3:", which says nothing about the step.
var stepPrefix = regexp.MustCompile(`(?i)^\s*(?:step|thought)\s*\d+\s*:`)

// Encode returns windows that score each step once, in order.
func (e *Encoder) Encode(input string, steps []string) ([]Window, error) {
	question, err := e.tokenizer.tokens(input)
	if err != nil {
		return nil, err
	}
	cutter := cutter{length: e.window, start: e.tokenizer.start, end: e.tokenizer.end, question: question}
	for _, step := range steps {
		tokens, err := e.tokenizer.tokens(stepPrefix.ReplaceAllString(step, ""))
		if err != nil {
			return nil, err
		}
		cutter.add(tokens)
	}
	return cutter.windows, nil
}

// EncodeLabelled returns the windows to train on. They stop at the first
// mistake: later steps carry no loss, and no earlier step can see them.
func (e *Encoder) EncodeLabelled(trace data.Trace) ([]Window, error) {
	windows, err := e.Encode(trace.Input, trace.Steps[:trace.JudgedSteps()])
	if err != nil {
		return nil, err
	}
	windows[len(windows)-1].EndsInMistake = trace.Mistake != data.NoMistake
	return windows, nil
}
