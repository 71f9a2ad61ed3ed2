package train

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/model/encode"
)

// A corpus is encoded traces: for each task, for each trace, its windows.
type corpus [][][]encode.Window

func encodeCorpus(encoder *encode.Encoder, traces []data.Trace) (corpus, error) {
	var c corpus
	byTask := data.ByTask(traces)
	for _, task := range data.Tasks(traces) {
		encoded := make([][]encode.Window, len(byTask[task]))
		for i, trace := range byTask[task] {
			var err error
			if encoded[i], err = encoder.EncodeLabelled(trace); err != nil {
				return nil, err
			}
		}
		c = append(c, encoded)
	}
	return c, nil
}

func (c corpus) traces() [][]encode.Window { return slices.Concat(c...) }
func (c corpus) windows() []encode.Window  { return slices.Concat(c.traces()...) }

// perDraw is the mean size of a trace, when each task is as likely.
func (c corpus) perDraw() (tokens, steps float64) {
	for _, task := range c {
		share := 1 / float64(len(c)*len(task))
		for _, window := range slices.Concat(task...) {
			tokens += share * float64(len(window.Tokens))
			steps += share * float64(window.Scored)
		}
	}
	return tokens, steps
}

// draws takes a trace from each task in turn, for ever. A task that runs out is
// shuffled again, so small tasks repeat sooner and all weigh the same.
func (c corpus) draws(random *rand.Rand) iter.Seq[[]encode.Window] {
	return func(yield func([]encode.Window) bool) {
		remaining := make([][]int, len(c))
		for task := 0; ; task = (task + 1) % len(c) {
			if len(remaining[task]) == 0 {
				remaining[task] = random.Perm(len(c[task]))
			}
			if !yield(c[task][remaining[task][0]]) {
				return
			}
			remaining[task] = remaining[task][1:]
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
