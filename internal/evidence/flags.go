package evidence

import (
	"iter"
	"math/bits"
)

// Flags is a set of facts about one word, each an input of the network.
//
// Trained weights depend on what each flag means and on where it stands, so a
// change to either needs a new Version.
type Flags [3]uint64

const (
	// Version is how a checkpoint's config names these flags.
	Version = "words-1"
	// Width is how many flags there can be.
	Width = 176
)

// A field is a range of flags.
type field struct{ first, size int }

var allotted int

func allot(size int) field {
	allotted += size
	return field{allotted - size, size}
}

// A comparison is the fields that set a step against an earlier one.
type comparison struct{ fate, gap, likeness field }

var (
	// Of the word itself, and its neighbours in the step.
	kindOf      = allot(int(kinds))
	numberShape = allot(6) // its digits before the point, up to four; then a fraction, and a long one
	timesInStep = allot(4)
	isRepeat    = allot(1)
	orderOf     = allot(3) // against the last word of its kind: before, equal, after
	sharedStart = allot(5) // letters shared with that word
	spells      = allot(8) // for a letter, its places in the word before

	// Small counts and ordinals, which a network is slow to tell apart and to carry along a sentence.
	ownCount     = allot(maxCount)
	countBefore  = allot(maxCount) // the nearest in its sentence
	firstCount   = allot(maxCount) // of the step
	largestCount = allot(maxCount)
	followsFirst = allot(2) // countBefore is firstCount, counted up from 1 or down from largestCount

	// Against earlier steps.
	versusPrevious  = comparison{allot(int(fates)), allot(5), allot(5)}
	versusSimilar   = comparison{allot(int(fates)), allot(5), allot(5)}
	lastSeen        = allot(4) // never, or so many steps ago
	countChange     = allot(5)
	placeInPrevious = allot(5)
	pairBefore      = allot(4) // where the word and its neighbour last stood together
	pairAfter       = allot(4)
	keepsNumber     = allot(3) // the number that last followed the word: before it now, after it, or gone

	// Against the question.
	timesInQuestion = allot(3)
	inLastSentence  = allot(1)
	quoted          = allot(3) // in a run of 2, 3 or 5 of the question's words
	quotedAgain     = allot(1)
	reads           = allot(int(readings))

	// Of the whole step.
	stepNumber    = allot(8)
	lengthChange  = allot(9)
	itemsLeft     = allot(4)
	shareRead     = allot(6)
	numbersUnused = allot(4)
	wordsLeftOut  = allot(4)
)

// set raises one of a field's flags. A value past either end counts as that end.
func (f *Flags) set(in field, value int) {
	bit := in.first + min(max(value, 0), in.size-1)
	f[bit/64] |= 1 << (bit % 64)
}

func (f *Flags) add(other Flags) {
	for i := range f {
		f[i] |= other[i]
	}
}

// All lists the flags that are raised, each below Width.
func (f Flags) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, rest := range f {
			for ; rest != 0; rest &= rest - 1 {
				if !yield(64*i + bits.TrailingZeros64(rest)) {
					return
				}
			}
		}
	}
}
