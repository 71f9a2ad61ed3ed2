package encode

import (
	"cmp"
	"slices"
)

// PackingPool is how many windows are packed together. It keeps packing linear
// in the number of windows, and still fills rows to about 95%.
const PackingPool = 512

// A Row lists the windows that share one row of a batch, by their indexes.
type Row []int

// Pack puts windows into as few rows of the given length as it easily can.
func Pack(windows []Window, length int) []Row {
	var rows []Row
	for first := 0; first < len(windows); first += PackingPool {
		pool := make([]int, min(PackingPool, len(windows)-first))
		for i := range pool {
			pool[i] = first + i
		}
		rows = append(rows, firstFitDecreasing(windows, pool, length)...)
	}
	return rows
}

func firstFitDecreasing(windows []Window, pool []int, length int) []Row {
	slices.SortStableFunc(pool, func(a, b int) int { return cmp.Compare(len(windows[b].Tokens), len(windows[a].Tokens)) })
	type space struct{ tokens, slots int }
	var rows []Row
	var free []space
	for _, index := range pool {
		window := windows[index]
		row := slices.IndexFunc(free, func(s space) bool { return s.tokens >= len(window.Tokens) && s.slots >= window.Scored })
		if row < 0 {
			row = len(rows)
			rows, free = append(rows, nil), append(free, space{length, length / tokensPerSlot})
		}
		rows[row] = append(rows[row], index)
		free[row].tokens -= len(window.Tokens)
		free[row].slots -= window.Scored
	}
	return rows
}

// A Batch is packed rows as flat arrays. A slot is a place for one step's score.
type Batch struct {
	Rows, Length, Slots int

	// [rows, length]. A token sees those of its own window whose segment is not
	// after its own. Padding is window 0. Types is 0 in the question and 1 in steps.
	Tokens, Positions, Types, Windows, Segments []int32

	// [rows, slots]. Reads is the flat index of the step's end token. Labels is 1
	// for a mistake. Used is 1 where the slot holds a step.
	Reads        []int32
	Labels, Used []float32

	// FirstSlot gives, for each window's index, the flat slot of its first scored step.
	FirstSlot map[int]int
	// RealTokens counts the tokens that are not padding.
	RealTokens int
}

// NewBatch lays out rows of windows, each padded to the given length.
func NewBatch(windows []Window, rows []Row, length int) Batch {
	slots := length / tokensPerSlot
	perToken := func() []int32 { return make([]int32, len(rows)*length) }
	b := Batch{
		Rows: len(rows), Length: length, Slots: slots,
		Tokens: perToken(), Positions: perToken(), Types: perToken(), Windows: perToken(), Segments: perToken(),
		Reads:  make([]int32, len(rows)*slots),
		Labels: make([]float32, len(rows)*slots), Used: make([]float32, len(rows)*slots),
		FirstSlot: map[int]int{},
	}
	for r, row := range rows {
		at, slot := r*length, r*slots
		for number, index := range row {
			b.FirstSlot[index] = slot
			b.place(windows[index], int32(number+1), at, slot)
			at += len(windows[index].Tokens)
			slot += windows[index].Scored
		}
		// An unused slot reads its own row, where it has something to attend to.
		for ; slot < (r+1)*slots; slot++ {
			b.Reads[slot] = int32(r * length)
		}
	}
	return b
}

func (b *Batch) place(window Window, number int32, at, slot int) {
	segment := 0
	for position, token := range window.Tokens {
		i := at + position
		b.Tokens[i], b.Positions[i], b.Windows[i] = token, int32(position), number
		b.Segments[i], b.Types[i] = int32(segment), int32(min(segment, 1))
		if position == window.Ends[segment] {
			segment++
		}
	}
	for i, end := range window.Ends[len(window.Ends)-window.Scored:] {
		b.Reads[slot+i], b.Used[slot+i] = int32(at+end), 1
	}
	if window.EndsInMistake {
		b.Labels[slot+window.Scored-1] = 1
	}
	b.RealTokens += len(window.Tokens)
}

// Fits reports whether a row would also fit in the given, shorter length.
func (r Row) Fits(windows []Window, length int) bool {
	tokens, steps := 0, 0
	for _, index := range r {
		tokens += len(windows[index].Tokens)
		steps += windows[index].Scored
	}
	return tokens <= length && steps <= length/tokensPerSlot
}
