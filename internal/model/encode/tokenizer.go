package encode

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/daulet/tokenizers"

	_ "github.com/misstep/misstep/internal/native" // Tells the linker where the tokenizer library is.
)

type tokenizer struct {
	native *tokenizers.Tokenizer
	// start opens a window; end closes the question and each step.
	start, end int32
}

func newTokenizer(tokenizerJSON []byte) (*tokenizer, error) {
	var settings map[string]json.RawMessage
	if err := json.Unmarshal(tokenizerJSON, &settings); err != nil {
		return nil, err
	}
	// The library obeys both, and windows are ours to cut.
	delete(settings, "truncation")
	delete(settings, "padding")
	cleared, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	// The option makes "[SEP]" in a step ordinary text.
	native, err := tokenizers.FromBytes(cleared, tokenizers.WithEncodeSpecialTokens())
	if err != nil {
		return nil, err
	}
	frame, err := native.EncodeWithOptionsErr(" ", true)
	if err != nil || len(frame.IDs) != 2 {
		return nil, errors.Join(errors.New("it does not put a start and an end token around a text, as BERT's does"), native.Close())
	}
	return &tokenizer{native: native, start: int32(frame.IDs[0]), end: int32(frame.IDs[1])}, nil
}

func (t *tokenizer) tokens(text string) ([]int32, error) {
	// The library would stop reading at a NUL byte.
	text = strings.ReplaceAll(strings.ToValidUTF8(text, " "), "\x00", " ")
	encoding, err := t.native.EncodeWithOptionsErr(text, false)
	if err != nil {
		return nil, fmt.Errorf("tokenizer: %w", err)
	}
	tokens := make([]int32, len(encoding.IDs))
	for i, id := range encoding.IDs {
		tokens[i] = int32(id)
	}
	return tokens, nil
}
