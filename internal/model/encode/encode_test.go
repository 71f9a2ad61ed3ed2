package encode

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/modeltest"
)

const testWindow = 64

func newEncoder(t testing.TB) *Encoder { return encoderOf(t, false) }

func encoderOf(t testing.TB, words bool) *Encoder {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(modeltest.Base(), "tokenizer.json"))
	require.NoError(t, err)
	encoder, err := New(content, Settings{Window: testWindow, Vocabulary: 1000, Words: words, Evidence: words})
	require.NoError(t, err)
	t.Cleanup(encoder.Close)
	return encoder
}

func encodeAll(t *testing.T, input string, steps ...string) []Window {
	t.Helper()
	windows, err := newEncoder(t).Encode(input, steps)
	require.NoError(t, err)
	return windows
}

func segments(window Window) (all [][]int32) {
	start := 1
	for _, end := range window.Ends {
		all, start = append(all, window.Tokens[start:end]), end+1
	}
	return all
}

func TestLayout(t *testing.T) {
	const start, end, a, b = 2, 3, 4, 5
	require.Equal(t,
		[]Window{{Tokens: []int32{start, a, end, b, a, end, end}, Ends: []int{2, 5, 6}, Scored: 2}},
		encodeAll(t, "A", "b a", ""))
}

func TestTextIsOnlyText(t *testing.T) {
	window := encodeAll(t, "[CLS]", "a [SEP] b [PAD]")[0]
	require.Equal(t, 1, window.Scored)
	for _, token := range slices.Concat(segments(window)...) {
		require.Greater(t, token, int32(3), "a special token")
	}
	plain := encodeAll(t, "q", "a b")
	for _, step := range []string{"a\x00b", " a\nb \r\n", "a \xff b", "Thought 3: a b", "STEP 12 : a b"} {
		require.Equal(t, plain, encodeAll(t, "q", step), "%q", step)
	}
}

func TestAWordIsOneToken(t *testing.T) {
	const start, end, a = 2, 3, 4
	windows, err := encoderOf(t, true).Encode("a", []string{`Thought 1: "banana" [SEP]`})
	require.NoError(t, err)
	tokens := windows[0].Tokens
	require.Len(t, tokens, 8)
	require.Equal(t, []int32{start, a, end}, tokens[:3])
	require.Equal(t, []int{2, 7}, windows[0].Ends)
	require.Greater(t, slices.Min(tokens[3:7]), int32(a), "neither a special token nor the whole word a")
}

func TestLengthsAroundTheWindow(t *testing.T) {
	const room = testWindow - 4 // beside the start, a one-token question and two ends
	for length, truncated := range map[int]bool{room - 1: false, room: false, room + 1: true} {
		windows := encodeAll(t, "q", strings.Repeat("a ", length))
		require.Equal(t, truncated, windows[0].Truncated)
		require.Len(t, windows[0].Tokens, min(length+4, testWindow))
	}
}

func TestStepsAfterTheFirstMistakeCarryNoLoss(t *testing.T) {
	windows, err := newEncoder(t).EncodeLabelled(data.Trace{Input: "q", Steps: []string{"a", "b", "c", "d"}, Mistake: 1, Labelled: true})
	require.NoError(t, err)
	batch := NewBatch(windows, []Row{{0}}, 32)
	require.Equal(t, []float32{1, 1, 0, 0}, batch.Used)
	require.Equal(t, []float32{0, 1, 0, 0}, batch.Labels)
}

// cut gives the question tokens 10 and step i tokens 100+i, so that each can be recognised.
func cut(question int, steps []int) []Window {
	closed := func(token int32, length int) text {
		return text{tokens: append(slices.Repeat([]int32{token}, length), 3)}
	}
	c := cutter{length: testWindow, start: 2, question: closed(10, question)}
	for i, length := range steps {
		c.add(closed(int32(100+i), length))
	}
	return c.windows
}

var lengths = rapid.OneOf(rapid.IntRange(0, 12), rapid.IntRange(0, 2*testWindow))

func TestEveryStepIsScoredOnceWithItsContext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		question, steps := lengths.Draw(t, "question"), rapid.SliceOfN(lengths, 1, 40).Draw(t, "steps")
		next := 0
		for _, window := range cut(question, steps) {
			require.LessOrEqual(t, len(window.Tokens), testWindow)
			parts := segments(window)
			first := next - min(next, 1)
			require.Len(t, parts, 1+next-first+window.Scored)
			require.Equal(t, question > 0, len(parts[0]) > 0)
			dropped := len(parts[0]) < question
			for i, part := range parts[1:] {
				step := first + i
				require.Equal(t, steps[step] > 0, len(part) > 0)
				require.Equal(t, slices.Repeat([]int32{int32(100 + step)}, len(part)), part)
				dropped = dropped || (step >= next && len(part) < steps[step])
			}
			require.Equal(t, dropped, window.Truncated)
			if dropped {
				require.Len(t, window.Tokens, testWindow, "tokens were dropped while there was room")
			}
			next += window.Scored
		}
		require.Len(t, steps, next)
	})
}

func TestAppendingStepsMovesNoBoundary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		question, steps := lengths.Draw(t, "question"), rapid.SliceOfN(lengths, 1, 40).Draw(t, "steps")
		short, long := cut(question, steps[:rapid.IntRange(1, len(steps)).Draw(t, "prefix")]), cut(question, steps)
		last := len(short) - 1
		require.Equal(t, short[:last], long[:last])
		require.Equal(t, short[last].Tokens, long[last].Tokens[:len(short[last].Tokens)])
	})
}

func TestPackingPlacesEveryWindowOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var windows []Window
		for range rapid.IntRange(1, 300).Draw(t, "traces") {
			windows = append(windows, cut(lengths.Draw(t, "question"), rapid.SliceOfN(lengths, 1, 10).Draw(t, "steps"))...)
		}
		rows := Pack(windows, testWindow)
		batch := NewBatch(windows, rows, testWindow)
		require.Len(t, slices.Concat(rows...), len(windows))
		require.Len(t, batch.FirstSlot, len(windows))
		for index, slot := range batch.FirstSlot {
			window := windows[index]
			end := int(batch.Reads[slot+window.Scored-1]) + 1
			require.Equal(t, window.Tokens, batch.Tokens[end-len(window.Tokens):end])
		}
	})
}

func FuzzEncode(f *testing.F) {
	f.Add("q", "[SEP]\x00\xff")
	f.Add("", strings.Repeat("( ", 200))
	encoders := []*Encoder{encoderOf(f, false), encoderOf(f, true)}
	f.Fuzz(func(t *testing.T, input, step string) {
		for _, encoder := range encoders {
			windows, err := encoder.EncodeLabelled(data.Trace{Input: input, Steps: []string{step, step}, Mistake: data.NoMistake}, input, "x")
			require.NoError(t, err)
			scored := 0
			for _, window := range windows {
				require.LessOrEqual(t, window.Size(), testWindow)
				require.Equal(t, encoder.Words, len(window.Flags) == len(window.Tokens))
				scored += window.Scored
			}
			require.Equal(t, 2, scored)
		}
	})
}
