package train

import (
	"iter"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/model/encode"
)

// A corpus is encoded traces, by task.
type corpus []source

type source struct {
	name   string
	traces [][]encode.Window
	// share is the task's part of the tokens. In a corpus without shares, each task gives as many traces.
	share float64
}

func encodeCorpus(encoder *encode.Encoder, traces []data.Trace) (corpus, error) {
	var c corpus
	byTask := data.ByTask(traces)
	for _, task := range data.Tasks(traces) {
		encoded, err := encodeTraces(encoder, byTask[task])
		if err != nil {
			return nil, err
		}
		c = append(c, source{name: task, traces: encoded})
	}
	return c, nil
}

func encodeTraces(encoder *encode.Encoder, traces []data.Trace) (encoded [][]encode.Window, err error) {
	encoded = make([][]encode.Window, len(traces))
	for i, trace := range traces {
		if encoded[i], err = encoder.EncodeLabelled(trace); err != nil {
			return nil, err
		}
	}
	return encoded, nil
}

func size(windows []encode.Window) (tokens float64) {
	for _, window := range windows {
		tokens += float64(window.Size())
	}
	return tokens
}

func (c corpus) windows() (all []encode.Window) {
	for _, task := range c {
		for _, trace := range task.traces {
			all = append(all, trace...)
		}
	}
	return all
}

// perDraw is the mean size of a trace, when each task is as likely.
func (c corpus) perDraw() (tokens, steps float64) {
	for _, task := range c {
		share := 1 / float64(len(c)*len(task.traces))
		for _, window := range slices.Concat(task.traces...) {
			tokens += share * float64(window.Size())
			steps += share * float64(window.Slots())
		}
	}
	return tokens, steps
}

// draws takes a trace from the task that is furthest behind its share, for ever.
// A task that runs out is shuffled again, so small tasks repeat sooner.
func (c corpus) draws(random *rand.Rand) iter.Seq[[]encode.Window] {
	return func(yield func([]encode.Window) bool) {
		remaining, drawn := make([][]int, len(c)), make([]float64, len(c))
		for {
			task := floats.MinIdx(drawn)
			if len(remaining[task]) == 0 {
				remaining[task] = random.Perm(len(c[task].traces))
			}
			trace := c[task].traces[remaining[task][0]]
			if !yield(trace) {
				return
			}
			if remaining[task] = remaining[task][1:]; c[task].share > 0 {
				drawn[task] += size(trace) / c[task].share
			} else {
				drawn[task]++
			}
		}
	}
}

// batches is the endless data order, less its first skip batches. The seed alone
// decides it, so a count of updates is all that a resumed run needs.
func (c corpus) batches(seed uint64, rowsPerBatch, length, skip int) iter.Seq[encode.Batch] {
	return func(yield func(encode.Batch) bool) {
		random := rand.New(rand.NewPCG(seed, 1))
		var pool []encode.Window
		for trace := range c.draws(random) {
			if len(pool)+len(trace) > encode.PackingPool && len(pool) > 0 {
				rows := encode.Pack(pool, length)
				random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
				for some := range slices.Chunk(rows, rowsPerBatch) {
					if skip > 0 {
						skip--
						continue
					}
					// Empty rows fill the last batch, so that one compiled shape serves.
					full := append(some, make([]encode.Row, rowsPerBatch-len(some))...)
					if !yield(encode.NewBatch(pool, full, length)) {
						return
					}
				}
				pool = nil
			}
			pool = append(pool, trace...)
		}
	}
}
