package evidence

// A fate is what became of a word between two texts.
type fate uint8

const (
	kept      fate = iota // in both, in the same order
	reordered             // in both, in another place
	surplus               // in both, but here more often
	absent                // not in the other text: new, or dropped
	fates
)

// A diff sets a step's words against an earlier text's.
type diff struct {
	now, before []fate
	// partner gives, for each kept word of the step, its place in the earlier text.
	partner []int
}

// compare keeps a longest common subsequence, and of equals the one that matches earliest.
func compare(now, before []Word) diff {
	ids := map[string]int32{}
	a, b := numbered(now, ids), numbered(before, ids)
	width := len(b) + 1
	longest := make([]uint16, (len(a)+1)*width) // of a[i:] and b[j:]
	for i := len(a) - 1; i >= 0; i-- {
		row, below := longest[i*width:], longest[(i+1)*width:]
		for j := len(b) - 1; j >= 0; j-- {
			if a[i] == b[j] {
				row[j] = below[j+1] + 1
			} else {
				row[j] = max(below[j], row[j+1])
			}
		}
	}
	d := diff{partner: make([]int, len(a))}
	keptNow, keptBefore := make([]bool, len(a)), make([]bool, len(b))
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			keptNow[i], keptBefore[j], d.partner[i] = true, true, j
			i, j = i+1, j+1
		case longest[(i+1)*width+j] >= longest[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	d.now, d.before = fatesOf(a, keptNow, b, keptBefore, len(ids)), fatesOf(b, keptBefore, a, keptNow, len(ids))
	return d
}

func numbered(words []Word, ids map[string]int32) []int32 {
	numbers := make([]int32, len(words))
	for i, w := range words {
		if _, known := ids[w.key]; !known {
			ids[w.key] = int32(len(ids))
		}
		numbers[i] = ids[w.key]
	}
	return numbers
}

func fatesOf(own []int32, ownKept []bool, other []int32, otherKept []bool, distinct int) []fate {
	present, loose := make([]bool, distinct), make([]int, distinct)
	for j, id := range other {
		if present[id] = true; !otherKept[j] {
			loose[id]++
		}
	}
	all := make([]fate, len(own))
	for i, id := range own {
		switch {
		case ownKept[i]:
		case loose[id] > 0:
			all[i] = reordered
			loose[id]--
		case present[id]:
			all[i] = surplus
		default:
			all[i] = absent
		}
	}
	return all
}

// gaps calls visit for each run before[from:to] that the step does not keep, with
// the place in the step of the next word that it does keep, or the step's length.
func (d diff) gaps(visit func(at, from, to int)) {
	from := 0
	for i := range len(d.now) + 1 {
		to := len(d.before)
		if i < len(d.now) {
			if d.now[i] != kept {
				continue
			}
			to = d.partner[i]
		}
		if from < to {
			visit(i, from, to)
		}
		from = to + 1
	}
}

// mark flags the step's words, and its end, which has the last of the flags.
func (d diff) mark(flags []Flags, before []Word, as comparison) (whole Flags) {
	keptWords := 0
	for i, fate := range d.now {
		if flags[i].set(as.fate, int(fate)); fate == kept {
			keptWords++
		}
	}
	d.gaps(func(at, from, to int) {
		// Any gap, a gap of several, and the kinds of word that are missing in it.
		if flags[at].set(as.gap, 0); to-from > 1 {
			flags[at].set(as.gap, 1)
		}
		for j := from; j < to; j++ {
			if before[j].kind != symbol {
				flags[at].set(as.gap, 1+int(d.before[j]))
			}
		}
	})
	whole.set(as.likeness, 8*keptWords/max(1, len(d.now)+len(d.before)))
	return whole
}

// Differs marks a step's words from the first where it departs from another to the
// last, and the place after that, which is all there is where it only leaves words out. The last place is the step's end.
func Differs(step, other Step) []bool {
	a, b := step.Words, other.Words
	first := 0
	for first < min(len(a), len(b)) && a[first].key == b[first].key {
		first++
	}
	for len(a) > first && len(b) > first && a[len(a)-1].key == b[len(b)-1].key {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	places := make([]bool, len(step.Words)+1)
	for i := first; i <= len(a) && max(len(a), len(b)) > first; i++ {
		places[i] = true
	}
	return places
}
