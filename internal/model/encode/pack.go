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
	slices.SortStableFunc(pool, func(a, b int) int { return cmp.Compare(windows[b].Size(), windows[a].Size()) })
	type space struct{ tokens, slots int }
	var rows []Row
	var free []space
	for _, index := range pool {
		window := windows[index]
		row := slices.IndexFunc(free, func(s space) bool { return s.tokens >= window.Size() && s.slots >= window.Slots() })
		if row < 0 {
			row = len(rows)
			rows, free = append(rows, nil), append(free, space{length, length / tokensPerSlot})
		}
		rows[row] = append(rows[row], index)
		free[row].tokens -= window.Size()
		free[row].slots -= window.Slots()
	}
	return rows
}

// Fits reports whether a row would also fit in the given, shorter length.
func (r Row) Fits(windows []Window, length int) bool {
	tokens, steps := 0, 0
	for _, index := range r {
		tokens += windows[index].Size()
		steps += windows[index].Slots()
	}
	return tokens <= length && steps <= length/tokensPerSlot
}
