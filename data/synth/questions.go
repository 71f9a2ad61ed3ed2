package synth

import (
	"strings"

	"github.com/misstep/misstep/data"
)

// Questions is a set of questions, whatever their spacing and case.
type Questions map[string]bool

// QuestionsOf collects those of the traces.
func QuestionsOf(traces []data.Trace) Questions {
	questions := Questions{}
	for _, trace := range traces {
		questions[squeezed(trace.Input)] = true
	}
	return questions
}

// Has also finds a question after an instruction, as in "Sort these: b a".
func (q Questions) Has(question string) bool {
	return q[squeezed(question)] || q[squeezed(question[strings.LastIndexAny(question, ":?")+1:])]
}

func squeezed(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }
