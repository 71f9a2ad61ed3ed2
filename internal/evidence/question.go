package evidence

import "slices"

// A phrase is up to five words in a row.
type phrase [5]string

var phraseLengths = []int{2, 3, 5}

func phraseOf(words []Word) (p phrase) {
	for i, w := range words {
		p[i] = w.key
	}
	return p
}

// A question is indexed once, so that each step costs no more than its own length.
type question struct {
	length       int
	counts       map[string]int
	phrases      map[phrase]int // the place after a phrase's first use
	pairs        map[pair]bool
	lastSentence map[string]bool
	// items are the words without separators, and places says where each occurs among them.
	items             []string
	places            map[string][]int
	numbers, distinct int
}

func newQuestion(words []Word) question {
	q := question{
		length: len(words), counts: countKeys(words), phrases: map[phrase]int{}, pairs: map[pair]bool{},
		lastSentence: map[string]bool{}, places: map[string][]int{},
	}
	for i, w := range words {
		for _, n := range phraseLengths {
			if i+n <= len(words) && q.phrases[phraseOf(words[i:i+n])] == 0 {
				q.phrases[phraseOf(words[i:i+n])] = i + n
			}
		}
		if w.separates() {
			continue
		}
		if len(q.places[w.key]) == 0 && w.kind == number {
			q.numbers++
		} else if len(q.places[w.key]) == 0 && w.kind == word {
			q.distinct++
		}
		q.places[w.key], q.items = append(q.places[w.key], len(q.items)), append(q.items, w.key)
	}
	eachPair(words, func(_, _ int, p pair) { q.pairs[p] = true })
	for i, w := range slices.Backward(words) {
		if w.key == "." && i < len(words)-1 {
			break
		}
		q.lastSentence[w.key] = true
	}
	return q
}

// columns is how many of a step's first words may hold the item that it reads.
const columns = 8

// A cursor follows one column down the steps. Where a trace takes up the question's
// items one a step, some column spells the question out, whatever the steps' wording.
type cursor struct {
	next   int // the item expected
	streak int // items read in a row; 0 before any
}

// A reading is how a word stands to its column's cursor.
type reading uint8

const (
	startsAtTop reading = iota
	startsWithin
	goesOnOnce
	goesOn
	leavesOnce
	leaves
	stopsShort // a word that is not the question's, with items left
	readings
)

// read returns false where the word has nothing to do with reading.
func (q question) read(c cursor, key string) (cursor, reading, bool) {
	places := q.places[key]
	long := reading(min(1, max(0, c.streak-1)))
	switch {
	case c.streak > 0 && c.next < len(q.items) && q.items[c.next] == key:
		return cursor{c.next + 1, c.streak + 1}, goesOnOnce + long, true
	case len(places) == 0:
		return c, stopsShort, c.streak > 1 && c.next < len(q.items)
	case c.streak == 0 || c.streak == 1 && places[0] == 0 && c.next > 1:
		return cursor{places[0] + 1, 1}, startsAtTop + reading(min(1, places[0])), true
	}
	ahead, _ := slices.BinarySearch(places, c.next)
	return cursor{places[ahead%len(places)] + 1, 1}, leavesOnce + long, true
}
