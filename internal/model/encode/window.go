package encode

import "slices"

// tokensPerSlot sets how many steps a row of a given length can score.
// Compiled graphs need a fixed number.
const tokensPerSlot = 8

// A Window is what the network reads at once:
//
//	start question end [step before, end] step end step end …
//
// Each run of tokens up to an end token is a segment. A step's score is read at its end token.
type Window struct {
	Tokens []int32
	// Ends holds the position of each segment's end token.
	Ends []int
	// Scored is the number of steps that this window scores: its last segments.
	Scored int
	// Truncated says that tokens of the question or of a scored step were dropped.
	Truncated bool
	// EndsInMistake is the label: the last scored step is wrong, and all others are right.
	EndsInMistake bool
}

// A cutter decides on each step from the steps before it alone, so that a
// longer trace has the same boundaries and drops the same tokens.
type cutter struct {
	length     int
	start, end int32
	question   []int32
	previous   []int32
	windows    []Window
}

func (c *cutter) add(step []int32) {
	kept := step
	if len(c.windows) == 0 || !c.fits(step) {
		kept = c.open(step)
	}
	c.appendSegment(kept)
	c.last().Scored++
	c.previous = step
}

func (c *cutter) last() *Window { return &c.windows[len(c.windows)-1] }

func (c *cutter) fits(step []int32) bool {
	return len(c.last().Tokens)+len(step)+1 <= c.length && c.last().Scored < c.length/tokensPerSlot
}

// open starts a window for the step, and returns as much of the step as it has room for.
//
// Where not everything fits, the step before gives way first, down to a quarter
// of the window. Then the longer of the question and the step does.
func (c *cutter) open(step []int32) []int32 {
	hasPrevious := len(c.windows) > 0
	room := c.length - 3
	if hasPrevious {
		room--
	}
	previous := shorten(c.previous, max(room/4, room-len(c.question)-len(step)))
	room -= len(previous)
	question := shorten(c.question, max(room/2, room-len(step)))
	kept := shorten(step, room-len(question))

	c.windows = append(c.windows, Window{
		Tokens:    []int32{c.start},
		Truncated: len(question) < len(c.question) || len(kept) < len(step),
	})
	c.appendSegment(question)
	if hasPrevious {
		c.appendSegment(previous)
	}
	return kept
}

func (c *cutter) appendSegment(tokens []int32) {
	window := c.last()
	window.Tokens = append(append(window.Tokens, tokens...), c.end)
	window.Ends = append(window.Ends, len(window.Tokens)-1)
}

// shorten drops the middle, since a text's start says what it does and its end what it finds.
func shorten(tokens []int32, limit int) []int32 {
	if len(tokens) <= limit {
		return tokens
	}
	return slices.Concat(tokens[:limit/2], tokens[len(tokens)-(limit-limit/2):])
}
