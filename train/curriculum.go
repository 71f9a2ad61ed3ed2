package train

import (
	"slices"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/data/synth"
)

// wordProblemTask is the name of the worked word problems among a checkpoint's tasks.
const wordProblemTask = "gsm8k"

// shares divide a stage's tokens. A generator that is not named gets the share under "".
type shares map[string]float64

var (
	// Models of the five tasks need the most practice where steps are long and mistakes subtle.
	// The arithmetic check, not the network, is what finds false sums.
	adaptedShares = shares{
		"line_up": 32, "alphabetical_order": 25, "swaps": 10, "brackets": 9, "nested_sums": 2, wordProblemTask: 12, "": 0.4,
		"dials": 0, "queue": 0, "rearranging": 0,
	}
	// For a task never seen, what counts most is variety in the right steps.
	heldOutShares = shares{"dials": 12, "queue": 12, "rearranging": 8, wordProblemTask: 4, "": 0.5}
)

// A network this small cannot follow a word problem's meaning, so it should speak up only on plain signs.
var rarities = map[string]float64{wordProblemTask: 5}

// practice takes every generator that resembles none of the given tasks, and the word problems if there are any.
func (s shares) practice(scored []data.Trace, worked []data.WorkedProblem, unlike ...string) *Practice {
	var tasks []synth.Task
	for _, name := range synth.Tasks() {
		task, _ := synth.Lookup(name) // Tasks has just listed it.
		tasks = append(tasks, task)
	}
	if len(worked) > 0 {
		tasks = append(tasks, synth.WordProblems(wordProblemTask, worked))
	}
	p := &Practice{Avoid: synth.QuestionsOf(scored)}
	for _, task := range tasks {
		share, named := s[task.Name]
		if !named {
			share = s[""]
		}
		if share > 0 && !slices.ContainsFunc(unlike, func(name string) bool { return resembles(task, name) }) {
			p.Tasks = append(p.Tasks, PracticeTask{task, share, rarities[task.Name]})
		}
	}
	return p
}

// withLabelled gives labelled traces the given part of all tokens.
func (p *Practice) withLabelled(part float64) *Practice {
	for _, task := range p.Tasks {
		p.LabelledShare += task.Share * part / (1 - part)
	}
	return p
}

// secondStage goes on from the checkpoint in dir, for a part of the first stage's updates and at a part of its rate.
func (r Recipe) secondStage(dir string, updates, rate float64) Recipe {
	r.Base, r.Window = dir, 0
	r.MaxUpdates, r.LearningRate = max(1, int(updates*float64(r.MaxUpdates))), rate*r.LearningRate
	return r
}
